"""Times in these tables are UTC milliseconds, as in the engine."""

from django.conf import settings
from django.db import models
from django.http import Http404

from benchmark_site.sharing.models import Member

UNKNOWN = "unknown"  # in place of an activity, where none can be told


class LiveHome(models.Model):
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="live_homes")
    name = models.CharField(max_length=120)
    zone = models.CharField(max_length=64)
    silence_minutes = models.PositiveIntegerField()  # without a word for longer, the gateway is silent
    model = models.ForeignKey(
        "recognisers.FittedModel", models.SET_NULL, null=True, related_name="live_homes"
    )
    activities = models.JSONField(default=list)  # the buttons, besides the model's classes
    token_digest = models.CharField(max_length=64, unique=True)
    revision = models.BigIntegerField(default=0)  # rises whenever the model would be given something else
    heard_at = models.BigIntegerField(null=True)
    reached = models.BigIntegerField(null=True)  # how far the last batch had got; a backlog lags `heard_at`
    refused_at = models.BigIntegerField(null=True)
    refusal = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name

    @property
    def silence(self) -> int:
        return self.silence_minutes * 60_000

    def lock(self) -> None:
        """Take the home's turn until the transaction ends, and catch up with those who had it before."""
        try:
            self.refresh_from_db(from_queryset=LiveHome.objects.select_for_update())
        except LiveHome.DoesNotExist:
            raise Http404 from None


class Guest(models.Model):
    """Someone with whom a home is shared."""

    home = models.ForeignKey(LiveHome, models.CASCADE, related_name="guests")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    role = models.CharField(max_length=6, choices=Member.Role)

    class Meta:
        constraints = [models.UniqueConstraint("home", "user", name="one_role_per_guest")]

    def __str__(self) -> str:
        return f"{self.user}, {self.role}"


class LiveSensor(models.Model):
    home = models.ForeignKey(LiveHome, models.CASCADE, related_name="sensors")
    name = models.CharField(max_length=200)
    numeric = models.BooleanField(default=False)  # it has reported something other than 0 and 1

    class Meta:
        constraints = [models.UniqueConstraint("home", "name", name="one_live_sensor_per_name")]

    def __str__(self) -> str:
        return self.name


class Event(models.Model):
    sensor = models.ForeignKey(LiveSensor, models.CASCADE, related_name="events", db_index=False)
    time = models.BigIntegerField()
    value = models.FloatField()
    # On and off at one instant leave the state as it was. They are marked so that an index can find the
    # state without a walk through all that a push button ever sent.
    pulse = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint("sensor", "time", "value", name="each_event_once")]
        indexes = [models.Index("sensor", "time", condition=models.Q(pulse=False), name="events_that_last")]

    def __str__(self) -> str:
        return f"{self.value:g} at {self.time}"


class Stretch(models.Model):
    """Time in which the gateway was listening, with both ends. A home's stretches do not overlap."""

    home = models.ForeignKey(LiveHome, models.CASCADE, related_name="stretches", db_index=False)
    start = models.BigIntegerField()
    end = models.BigIntegerField()

    class Meta:
        indexes = [models.Index("home", "end", name="stretches_by_end")]

    def __str__(self) -> str:
        return f"{self.start} to {self.end}"


class Annotation(models.Model):
    home = models.ForeignKey(LiveHome, models.CASCADE, related_name="annotations", db_index=False)
    activity = models.CharField(max_length=200)
    start = models.BigIntegerField()
    end = models.BigIntegerField(null=True)  # none while it runs

    class Meta:
        constraints = [
            models.UniqueConstraint("home", "start", "activity", name="each_annotation_once"),
            models.UniqueConstraint("home", "activity", condition=models.Q(end=None), name="running_once"),
        ]
        indexes = [models.Index("home", "end", name="annotations_by_end")]

    def __str__(self) -> str:
        return self.activity


class LabelledDay(models.Model):
    """A past day's labels, kept until a late event or another model makes them wrong."""

    home = models.ForeignKey(LiveHome, models.CASCADE, related_name="labelled_days", db_index=False)
    end = models.BigIntegerField()
    labeller = models.CharField(max_length=200)
    slices = models.BinaryField(null=True)  # none while they are computed

    class Meta:
        constraints = [models.UniqueConstraint("home", "end", "labeller", name="each_day_labelled_once")]

    def __str__(self) -> str:
        return f"Labels up to {self.end}"
