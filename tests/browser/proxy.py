"""nginx on loopback, set up as docs/team.md shows, with a self-signed certificate."""

import os
import re
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager, suppress

from tests.support import ROOT, unavailable


@contextmanager
def https_proxy(folder, port, dashboard_port):
    nginx = shutil.which("nginx", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
    if not nginx or not shutil.which("openssl"):
        unavailable("needs nginx and openssl")
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout key.pem"
    command = ["openssl", *request.split(), "-out", "certificate.pem"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)

    documented = (ROOT / "docs" / "team.md").read_text("utf-8")
    server = (
        re.search(r"```nginx\n(.*?)```", documented, re.S)[1]
        .replace(":8501;", f":{dashboard_port};")
        .replace("listen 443", f"listen 127.0.0.1:{port}")
        .replace("/etc/ssl/ridelens", str(folder))
    )
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    temporary = " ".join(f"{kind}_temp_path {folder}/{kind};" for kind in kinds)
    (folder / "nginx.conf").write_text(f"""
        daemon off; master_process off; pid {folder}/nginx.pid; error_log stderr;
        events {{}}
        http {{ access_log off; {temporary} {server} }}""")
    with subprocess.Popen([nginx, "-e", "stderr", "-c", folder / "nginx.conf"]) as proxy:
        try:
            while not _is_listening(port):
                assert proxy.poll() is None, "nginx stopped"
                time.sleep(0.05)
            yield
        finally:
            proxy.kill()


def _is_listening(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True
    return False
