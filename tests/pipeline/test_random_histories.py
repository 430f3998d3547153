"""Whatever is done to one results folder, in any order, no finished result and no foreign file is lost."""

import csv
import os
import shutil
import tempfile
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from unittest.mock import patch

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from tests.painted import contents, detect_red, save_video, track_red, walk
from vcod.detection.records import read_records
from vcod.pipeline.results.folder import ResultsFolder
from vcod.reports.detect_files import ClipFiles, finished_clips

# Each video is known by its number of frames. Those of 0 are broken.
CARDS = [{"A.MP4": 2, "B.MP4": 3}, {"A.MP4": 4, "B.MP4": 0}, {"A.MP4": 5, "C.MP4": 6}]
OPTIONS = [{}, {"threshold": 0.6}, {"ignore": [(0, 0, 20, 96)]}, {"threshold": 0.7, "events_only": True}]
USERS_FILES = ["events.csv", "index.html", "A/00000.png", "A/mine.png", "A.jsonl.txt", "A_2/00001.png", "C"]
kills = st.none() | st.integers(0, 60)


class Killed(BaseException):
    pass


def dying_after(changes):
    """From that many changes to the disk on, none succeeds, so no clean-up does either."""
    left, stack = [changes], ExitStack()

    def mortal(change):
        def attempt(path, *arguments, **options):
            left[0] -= 1
            if left[0] < 0 and not str(path).endswith("lock"):
                raise Killed
            return change(path, *arguments, **options)

        return attempt

    stack.enter_context(suppress(Killed))
    for name in ("replace", "rename", "unlink", "rmdir") if changes is not None else ():
        stack.enter_context(patch.object(os, name, mortal(getattr(os, name))))
    return stack


@cache
def video_of(frames):
    with tempfile.TemporaryDirectory() as folder:
        return save_video(Path(folder, "a.mp4"), walk(frames)).read_bytes() if frames else b"broken"


class Histories(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.root = Path(tempfile.mkdtemp())
        self.out, self.mount = self.root / "out", self.root / "first"
        self.users_texts, self.finished, self.given = set(), set(), set()

    def teardown(self):
        shutil.rmtree(self.root)

    @initialize()
    def begin(self):
        self.swap_cards(CARDS[0], "first")
        self.detect({}, None)

    @rule(card=st.sampled_from(CARDS), mount=st.sampled_from(["first", "second"]))
    def swap_cards(self, card, mount):
        shutil.rmtree(self.mount, ignore_errors=True)
        self.card, self.mount = card, self.root / mount
        self.mount.mkdir()
        for name, frames in card.items():
            (self.mount / name).write_bytes(video_of(frames))
            os.utime(self.mount / name, (0, 0))

    @rule(options=st.sampled_from(OPTIONS), kill=kills)
    def detect(self, options, kill):
        with dying_after(kill):
            results = detect_red(self.mount, self.out, **options)
            self.given |= {("detect", frames) for frames in self.card.values()}
            assert len(results.clips) + len(results.failures) == len(self.card)
            self.finished |= {(clip.name, clip.frames, 1) for clip in results.clips}

    @rule(kill=kills)
    def track(self, kill):
        with dying_after(kill):
            results = track_red(self.mount / "A.MP4", self.out, object_id=7)
            self.given.add(("track", self.card["A.MP4"]))
            self.finished |= {(clip.name, clip.frames, 7) for clip in results.clips}

    @rule(name=st.sampled_from(USERS_FILES))
    def save_a_file(self, name):
        path, text = self.out / name, f"the user's {len(self.users_texts)}".encode()
        if not path.is_dir() and not (path.is_file() and path.read_bytes() in self.users_texts):
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(text)
            self.users_texts.add(text)

    @invariant()
    def no_foreign_file_is_lost(self):
        assert self.users_texts <= set(contents(self.out).values())

    @invariant()
    def no_finished_result_is_lost_and_the_report_names_every_input(self):
        """On a copy, so that the next step meets the folder as a kill left it."""
        copy = shutil.copytree(self.out, self.root / "copy")
        ResultsFolder(copy).report({})
        clips = {clip.name: clip for clip in finished_clips(copy)}
        with (copy / "events.csv").open(encoding="utf-8-sig", newline="") as table:
            listed = {row["clip"] for row in csv.DictReader(table)}
        for name, frames, object_id in self.finished:
            files = ClipFiles(copy, name)
            records = list(read_records(files.records))
            assert (len(records), records[-1].objects[0].id) == (frames, object_id)
            assert name in listed
            if clips[name].has_overlay:
                assert all(
                    path.exists() for path in (files.overlay, *(files.mask(one.frame) for one in records))
                )
        # Footage that comes back is known again, so each command has one clip of it at most.
        done = [(clip.events[0].object_id, clip.frames) for clip in clips.values()]
        assert len(done) == len(set(done))
        page = (copy / "index.html").read_text()
        unexamined = page.count("would replace") + page.count("A.MP4</p>") + page.count("C.MP4</p>")
        assert len({one for one in self.given if one[1]}) <= len(clips) + unexamined
        assert (
            ("detect", 0) not in self.given or "B.MP4: not a video" in page or "inputs: not a video" in page
        )
        shutil.rmtree(copy)


TestHistories = Histories.TestCase
TestHistories.settings = settings(max_examples=30, stateful_step_count=12)


def test_a_kill_at_any_step_of_a_replacement_leaves_the_old_results_or_the_new(tmp_path):
    def results(out):
        return {path: content for path, content in contents(out).items() if path.parts[0].startswith("a")}

    video, options = save_video(tmp_path / "a.mp4", walk(3)), {"fps": 3, "ignore": [(0, 0, 20, 96)]}
    detect_red(video, old := tmp_path / "old")
    detect_red(video, new := tmp_path / "new", **options)
    seen = []
    for changes in range(0, 60):
        out = shutil.copytree(old, tmp_path / str(changes))
        with dying_after(changes):
            detect_red(video, out, **options)
        ResultsFolder(out).report({})
        seen.append([results(old), results(new)].index(results(out)))
        detect_red(video, out, **options)
        assert contents(out) == contents(new)
    assert (seen[0], seen[-1], seen) == (0, 1, sorted(seen))
