"""The command for whoever runs the site."""

import sys
from typing import Annotated

import typer


def admin(
    user: str,
    password_only: Annotated[
        bool, typer.Option("--password-only", help="Reset USER's password, and make no operator.")
    ] = False,
) -> None:
    """Make USER an operator, and the account if there is none. Asks for a password, or reads one line."""
    from benchmark_site.startup import migrated

    if sys.stdin.isatty():
        prompt = "New password" if password_only else "New password (empty keeps the present one)"
        password = typer.prompt(prompt, "", hide_input=True, confirmation_prompt=True, show_default=False)
    else:
        password = sys.stdin.readline().rstrip("\r\n")
    with migrated():
        from benchmark_site.accounts.operators import make_operator, reset_password

        if password_only:
            account = reset_password(user, password)
            print(f"{account} has a new password{'' if account.is_active else ', but is switched off'}.")
        else:
            account = make_operator(user, password)
            print(f"{account} is an operator, with {'a new' if password else 'the same'} password.")
