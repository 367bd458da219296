import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import benchmark_site.benchmarks.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("datasets", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Benchmark",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                ("protocol", models.JSONField()),
                ("fingerprint", models.CharField(max_length=64)),
                ("facts", models.JSONField(default=list)),
                ("mislabelled", models.FloatField(null=True)),
                ("ranking_metric", models.CharField(max_length=40)),
                ("classes", models.JSONField()),
                ("days", models.JSONField()),
                ("folds", models.PositiveIntegerField()),
                ("slices", models.PositiveIntegerField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="benchmarks",
                        to="datasets.dataset",
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="benchmarks",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Entry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                ("method", models.JSONField(null=True)),
                ("fingerprint", models.CharField(blank=True, max_length=64)),
                (
                    "adlbench_version",
                    models.CharField(
                        default=benchmark_site.benchmarks.models.installed_version, max_length=40
                    ),
                ),
                ("online", models.BooleanField(default=False)),
                ("self_reported", models.BooleanField(default=False)),
                ("description", models.TextField(blank=True)),
                ("paper_url", models.URLField(blank=True, max_length=500)),
                ("code_url", models.URLField(blank=True, max_length=500)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="queued",
                        max_length=10,
                    ),
                ),
                ("error", models.TextField(blank=True)),
                ("folds_done", models.PositiveIntegerField(default=0)),
                ("metrics", models.JSONField(null=True)),
                ("seconds", models.FloatField(default=0)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("finished_at", models.DateTimeField(null=True)),
                (
                    "benchmark",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="entries",
                        to="benchmarks.benchmark",
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="entries",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "entries",
            },
        ),
        migrations.CreateModel(
            name="Fold",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("index", models.PositiveIntegerField()),
                ("counts", models.JSONField()),
                ("chosen", models.JSONField(default=dict)),
                ("predictions_file", models.CharField(max_length=200)),
                (
                    "entry",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="fold_results",
                        to="benchmarks.entry",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="benchmark",
            constraint=models.UniqueConstraint(
                models.F("dataset"), models.F("fingerprint"), name="one_board_per_protocol"
            ),
        ),
        migrations.AddIndex(
            model_name="entry",
            index=models.Index(models.F("benchmark"), models.F("status"), name="entry_by_board_and_status"),
        ),
        migrations.AddConstraint(
            model_name="entry",
            constraint=models.UniqueConstraint(
                models.F("benchmark"),
                models.F("fingerprint"),
                condition=models.Q(("fingerprint", ""), _negated=True),
                name="one_run_per_method",
            ),
        ),
        migrations.AddConstraint(
            model_name="fold",
            constraint=models.UniqueConstraint(
                models.F("entry"), models.F("index"), name="one_result_per_entry_and_fold"
            ),
        ),
    ]
