import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("recognisers", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="LiveHome",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=120)),
                ("zone", models.CharField(max_length=64)),
                ("silence_minutes", models.PositiveIntegerField()),
                ("activities", models.JSONField(default=list)),
                ("token_digest", models.CharField(max_length=64, unique=True)),
                ("revision", models.BigIntegerField(default=0)),
                ("heard_at", models.BigIntegerField(null=True)),
                ("reached", models.BigIntegerField(null=True)),
                ("refused_at", models.BigIntegerField(null=True)),
                ("refusal", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "model",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="live_homes",
                        to="recognisers.fittedmodel",
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="live_homes",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="LiveSensor",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                ("numeric", models.BooleanField(default=False)),
                (
                    "home",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="sensors",
                        to="live.livehome",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Event",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("time", models.BigIntegerField()),
                ("value", models.FloatField()),
                ("pulse", models.BooleanField(default=False)),
                (
                    "sensor",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="events",
                        to="live.livesensor",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Stretch",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("start", models.BigIntegerField()),
                ("end", models.BigIntegerField()),
                (
                    "home",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="stretches",
                        to="live.livehome",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="LabelledDay",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("end", models.BigIntegerField()),
                ("labeller", models.CharField(max_length=200)),
                ("slices", models.BinaryField(null=True)),
                (
                    "home",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="labelled_days",
                        to="live.livehome",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        models.F("home"), models.F("end"), models.F("labeller"), name="each_day_labelled_once"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Guest",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "role",
                    models.CharField(choices=[("viewer", "Viewer"), ("editor", "Editor")], max_length=6),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "home",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="guests", to="live.livehome"
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(models.F("home"), models.F("user"), name="one_role_per_guest")
                ],
            },
        ),
        migrations.CreateModel(
            name="Annotation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("activity", models.CharField(max_length=200)),
                ("start", models.BigIntegerField()),
                ("end", models.BigIntegerField(null=True)),
                (
                    "home",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="annotations",
                        to="live.livehome",
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(models.F("home"), models.F("end"), name="annotations_by_end")],
                "constraints": [
                    models.UniqueConstraint(
                        models.F("home"), models.F("start"), models.F("activity"), name="each_annotation_once"
                    ),
                    models.UniqueConstraint(
                        models.F("home"),
                        models.F("activity"),
                        condition=models.Q(("end", None)),
                        name="running_once",
                    ),
                ],
            },
        ),
        migrations.AddConstraint(
            model_name="livesensor",
            constraint=models.UniqueConstraint(
                models.F("home"), models.F("name"), name="one_live_sensor_per_name"
            ),
        ),
        migrations.AddIndex(
            model_name="event",
            index=models.Index(
                models.F("sensor"),
                models.F("time"),
                condition=models.Q(("pulse", False)),
                name="events_that_last",
            ),
        ),
        migrations.AddConstraint(
            model_name="event",
            constraint=models.UniqueConstraint(
                models.F("sensor"), models.F("time"), models.F("value"), name="each_event_once"
            ),
        ),
        migrations.AddIndex(
            model_name="stretch",
            index=models.Index(models.F("home"), models.F("end"), name="stretches_by_end"),
        ),
    ]
