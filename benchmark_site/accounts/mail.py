"""The site's two mails: one confirms an address, and the other resets a password."""

import logging
from concurrent.futures import ThreadPoolExecutor

from django.conf import settings
from django.core.mail import EmailMessage
from django.http import HttpRequest
from django.template.loader import render_to_string

from benchmark_site.accounts.models import User

log = logging.getLogger(__name__)
_sender = ThreadPoolExecutor(4, thread_name_prefix="mail")


def link(request: HttpRequest, path: str) -> str:
    """Never from the Host header: a stranger who asks for someone's reset link chooses that."""
    return (settings.SITE_URL or f"http://127.0.0.1:{request.META['SERVER_PORT']}") + path


def compose(template: str, user: User, address: str, url: str) -> EmailMessage:
    text = render_to_string(f"account/email/{template}.txt", {"username": user.username, "url": url})
    subject, _, body = text.partition("\n\n")
    return EmailMessage(subject, body, to=[address])


def send(message: EmailMessage) -> bool:
    """Whether the mail server took it."""
    try:
        return bool(message.send())
    except (OSError, ValueError) as error:  # SMTP's errors are OSErrors; an address may not be encodable
        log.error("The mail “%s” could not be sent: %r", message.subject, error)
        return False


def send_later(message: EmailMessage) -> None:
    """So that neither the time that a request takes, nor a failure, tells that there was a mail to send."""
    _sender.submit(send, message)
