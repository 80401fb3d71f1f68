"""A team's set-up, and accounts at the provider that the tests run on loopback."""

from oidc_provider_mock import User

from ridelens.data.store import team

PEOPLE = 'editors = ["ed@city.test", { groups = "data" }]\nviewers = ["@city.test"]'
ACCOUNTS = [
    User(sub="ed", claims={"email": "ed@city.test", "email_verified": True, "name": "Édith 李"}),
    User(sub="vi", claims={"email": "vi@city.test", "email_verified": True}),
    User(sub="stranger", claims={"email": "ed@city.test.example", "email_verified": True}),
    User(sub="no-address", claims={}),
    User(sub="unverified", claims={"email": "ed@city.test", "xms_edov": False}),
    User(sub="many-groups", claims={"groups": [f"{n:036}" for n in range(200)] + ["data"]}),
]


def metadata_at(port):
    return f"http://localhost:{port}/.well-known/openid-configuration"


def write_set_up(workspace, people=PEOPLE, **auth):
    auth = {
        "redirect_uri": "https://localhost/oauth2callback",
        "cookie_secret": "0123456789" * 4,
        "client_id": "ridelens",
        "client_secret": "for the test",
        "server_metadata_url": "https://login.city.test/.well-known/openid-configuration",
        **auth,
    }
    lines = ["[auth]", *(f'{key} = "{value}"' for key, value in auth.items()), "[ridelens]", people]
    workspace.root.mkdir(exist_ok=True)
    (path := workspace.root / team.FILE_NAME).write_text("\n".join(lines))
    return path
