from typing import Any

from django.apps import AppConfig
from django.db.backends.signals import connection_created

# With its defaults, PostgreSQL keeps a vanished machine's row locks for two hours, and every sweep
# waits for them. These end its sessions after 20 s, which is before its workers count as lost.
NOTICE_SILENCE = (
    "SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 2; "
    "SET tcp_user_timeout = 20000"
)


class JobsConfig(AppConfig):
    name = "benchmark_site.jobs"

    def ready(self) -> None:
        connection_created.connect(self.have_silence_noticed)

    def have_silence_noticed(self, connection: Any, **_: Any) -> None:
        if connection.vendor == "postgresql":
            connection.connection.execute(NOTICE_SILENCE)
