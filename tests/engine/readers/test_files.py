import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adlbench import InputError, read
from adlbench.readers import limits, read_homes

EVENTS = "time,sensor,value\n2024-03-13 07:00:00,door,on\n2024-03-15 07:10:00,kettle,off\n"
LABELS = "start,end,activity\n2024-03-13 07:00:00,2024-03-13 07:20:00,Tea\n"
HOME = {"events.csv": EVENTS, "labels.csv": LABELS}


def under(folder, files):
    return {f"{folder}/{name}": content for name, content in files.items()}


def test_zips_and_folders_of_any_shape_give_the_same_home(load, zipped):
    for files in (
        {"a.zip": zipped(HOME)},
        {"a.zip": zipped({"inner": zipped(under("x/y", HOME))})},
        {"a.zip": zipped(under("../..", HOME))},
        {"sensors/a.csv": EVENTS, "labels/a.csv": LABELS},
        {"a.zip": zipped({"a.csv": EVENTS}), "b.csv": LABELS},
    ):
        assert load(files) == load(HOME)


def test_several_homes_must_be_chosen_from(load):
    files = under("flat", HOME) | under("house", {"events.csv": EVENTS})
    with pytest.raises(InputError, match="choose one of flat, house"):
        load(files)
    with pytest.raises(InputError, match="no home 'hut'"):
        load(files, home="hut")
    assert [load(files, home=name).labels.height for name in ("flat", "house")] == [1, 0]


def test_progress_rises_to_one(write, zipped):
    seen = []
    upload = write({"0001": zipped(HOME)}) / "0001"
    [home] = read_homes([("My flat.zip", upload)], lambda fraction, phrase: seen.append(fraction))
    assert (home.origin.name, seen[0], seen[-1], seen) == ("My flat", 0, 1, sorted(seen))


def test_clutter_is_passed_over_and_named(load):
    clutter = {
        "README.txt": "Columns:\ntime,sensor,value\nas in the paper.\n",
        "notes.txt": "The cat set off the hall sensor.",
        "plan.png": b"\x89PNG\0\0",
        "__MACOSX/._events.csv": b"\0\5\x16\7",
        ".DS_Store": b"\0\0\0\1Bud1",
    }
    recording = load(HOME | clutter)
    assert recording == load(HOME)
    assert set(recording.origin.report["file"]) == set(under("home", clutter))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("more.csv", "foo,bar,baz\n2024-03-13 07:00,x,y\n"),
        ("more.txt", "2024-03-13 07:00 door on\n"),
        ("more.csv", "time,sensor,zork\n2024-03-13 07:00,door,0\n"),
        ("more.mat", b"\0\1\2"),
        ("more.zip", b"PK\3\4 cut short"),
        ("other/labels.csv", LABELS),
    ],
)
def test_data_that_cannot_be_used_is_never_dropped(load, name, content):
    with pytest.raises(InputError) as caught:
        load(HOME | {name: content})
    assert caught.value.file == f"home/{name}"


@pytest.mark.parametrize(
    "files", [{}, {"l.csv": LABELS}, {"README": "Hello"}, {"e.csv": "time,sensor,value"}]
)
def test_missing_readings_are_named(load, files):
    with pytest.raises(InputError, match="no sensor readings"):
        load(files)


def test_a_missing_path_is_named(tmp_path):
    with pytest.raises(InputError, match="nowhere: there is no such file"):
        read(tmp_path / "nowhere")


@pytest.mark.parametrize("name", ["FILE_BYTES", "UNPACKED_BYTES", "FILES", "NESTING", "LINES", "DAYS"])
def test_limits_refuse(load, zipped, monkeypatch, name):
    limit = getattr(limits, name)
    monkeypatch.setattr(limits, name, limit._replace(most=1))
    with pytest.raises(InputError, match=f"limit is 1 {limit.what}"):
        load({"a.zip": zipped({"b.zip": zipped(HOME)})})


def test_too_many_sensors_or_activities_are_refused(load):
    events = "".join(f"2024-03-13 07:00:00,s{i},on\n" for i in range(limits.SENSORS.most))
    labels = "".join(f"2024-03-13 07:00,2024-03-13 08:00,a{i}\n" for i in range(limits.ACTIVITIES.most))
    with pytest.raises(InputError, match="5,000 sensors"):
        load({"e.csv": EVENTS + events})
    with pytest.raises(InputError, match="250 activities"):
        load({"e.csv": EVENTS, "l.csv": LABELS + labels})


TOKENS = [b'"', b"\n", b",", b"\0", b"Z", b"+05:30", b"9" * 20, b"1e400", b"nan", b"\xff\xff\xff\x7f", b""]
EDITS = st.tuples(st.floats(0, 1), st.integers(0, 8), st.sampled_from(TOKENS) | st.binary(max_size=3))


@pytest.mark.parametrize("kind", ["events", "labels", "spelled", "text", "mat", "packed mat", "zip"])
@settings(max_examples=40)
@given(edits=st.lists(EDITS, min_size=1, max_size=3))
def test_a_damaged_file_raises_nothing_but_an_input_error(load, zipped, mat, kind, edits):
    content = {
        "events": EVENTS.encode(),
        "labels": LABELS.encode(),
        "spelled": b'date;start;end;sensor;value\n13/3/24;"7:00 pm +01:00";8:00 pm +01:00;a;1,5\n',
        "text": b"[1] 'a'\nStart time\tEnd time\tID\tVal\n13-Mar-2024 06:00:00\t13-Mar-2024 07:00:00\t1\t1\n",
        "mat": mat(),
        "packed mat": mat(compress=True),
        "zip": zipped(HOME),
    }[kind]
    for where, cut, new in edits:
        at = int(where * len(content))
        content = content[:at] + new + content[at + (len(new) if "mat" in kind or kind == "zip" else cut) :]
    with contextlib.suppress(InputError):
        assert load({"events.csv": EVENTS, "damaged": content}).readings.height
