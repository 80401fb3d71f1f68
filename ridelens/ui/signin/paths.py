"""The addresses that the sign-in answers at, under the dashboard's base path."""

SIGN_IN = "auth/login"
SIGN_OUT = "auth/logout"
STATUS = "auth/status"
