"""The settings of accounts, which the site's settings take in. See docs/deployment.md."""

from adlbench.errors import InputError
from benchmark_site.environment import env, whole_number

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
ACCOUNT_SIGNUP_FIELDS = ["username*", "password1*", "password2*"]
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_ADAPTER = "benchmark_site.accounts.adapter.Adapter"
ACCOUNT_FORMS = {
    "signup": "benchmark_site.accounts.forms.SignupForm",
    "reset_password": "benchmark_site.accounts.forms.ResetForm",
}
# allauth counts in the default cache. Limits by address leave room for a class behind one router.
ACCOUNT_RATE_LIMITS = {
    "login": "120/m/ip",
    "signup": "60/m/ip",
    "login_failed": "30/m/ip,5/5m/key",
    "reset_password": "20/m/ip,3/m/key,20/h/key",
    "confirm_email": "5/h/key,10/h/user,100/h/ip",
}
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "/"

_signup = env.str("ADLBENCH_SIGNUP", "").strip().lower() or "open"
if _signup not in ("open", "closed"):
    raise InputError(f"ADLBENCH_SIGNUP must be open or closed, not {_signup!r}")
SIGNUP_OPEN = _signup == "open"

USER_STORAGE_MB = whole_number("ADLBENCH_USER_STORAGE_MB", 20 * 1024)
USER_JOBS = whole_number("ADLBENCH_USER_JOBS", 2000)

SENDS_EMAIL = bool(env.str("EMAIL_URL", ""))
DEFAULT_FROM_EMAIL = env.str("ADLBENCH_EMAIL_FROM", "")
EMAIL_BACKEND = "django.core.mail.backends.dummy.EmailBackend"
EMAIL_TIMEOUT = 10
if SENDS_EMAIL:
    globals().update(env.email("EMAIL_URL"))
    if not DEFAULT_FROM_EMAIL:
        raise InputError("EMAIL_URL needs ADLBENCH_EMAIL_FROM, the sender's address")
    if env.str("ADLBENCH_HOSTS", "") and not env.str("ADLBENCH_URL", ""):
        raise InputError("EMAIL_URL needs ADLBENCH_URL, for the links in mail")
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False  # or anyone could have the site mail any address
# allauth's own would copy addresses into its table, where they outlive their removal.
ACCOUNT_PASSWORD_RESET_TOKEN_GENERATOR = "django.contrib.auth.tokens.PasswordResetTokenGenerator"
PASSWORD_RESET_TIMEOUT = 3600
