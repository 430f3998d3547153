"""Deciding which inputs a results folder already knows, and entering the others in its ledger."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

from vcod.files import absolute
from vcod.media.source import Source
from vcod.pipeline.inputs.found import Failure, Footage, Inputs
from vcod.pipeline.inputs.names import name_clips
from vcod.pipeline.results.content import Content, digest_of_file, is_part_of
from vcod.pipeline.results.ledger import Command, Entry, Ledger

Contents: TypeAlias = Mapping[Source | Failure, Content]


class Matcher:
    """Enters one run's inputs in a ledger.

    Args:
        adopt: Says whether an entry with no recorded content holds the results of a source.
    """

    def __init__(
        self, ledger: Ledger, command: Command, contents: Contents, adopt: Callable[[Entry, Source], bool]
    ) -> None:
        self._ledger, self._command, self._contents, self._adopt = ledger, command, contents, adopt
        self._by_path: defaultdict[str | None, list[Entry]] = defaultdict(list)
        self._by_content: defaultdict[tuple[str, ...], list[Entry]] = defaultdict(list)
        for entry in ledger.entries:
            self._by_path[entry.source].append(entry)
            self._by_content[entry.digests].append(entry)

    def enter(self, inputs: Inputs, out: Path) -> list[Source]:
        """Rename the sources after their entries. Returns those whose path has other results already."""
        known = self._known(inputs.sources)
        taken = [entry.clip for entry in self._ledger.entries if entry.clip]
        new = [self._beside_others(*clip) for clip in inputs.clips if clip[1] not in known]
        names, kept = iter(name_clips(new, out, taken)), {source: one.clip for source, one in known.items()}
        inputs.rename([(source and kept.get(source)) or next(names) for _, source in inputs.clips])

        entries = [self._entry_of(source, clip=source.name) for source in inputs.sources]
        entries += [self._entry_of(failure, failure=failure.message) for failure in inputs.failures]
        self._ledger.entries = [*self._still_needed(entries, set(map(id, known.values()))), *entries]
        self._ledger.entries.sort(key=lambda entry: (entry.source or "", entry.clip or "", entry.digests))
        for skipped in inputs.skipped:
            self._ledger.add_skipped(skipped)
        return [source for source in inputs.sources if source not in known and self._shares_path(source)]

    def _known(self, sources: list[Source]) -> dict[Source, Entry]:
        """No entry serves two sources, and footage that is where it was has the first claim."""
        known: dict[Source, Entry] = {}
        claimed: set[int] = set()
        for candidates in (self._unchanged, self._moved, self._grown, self._unrecorded):
            for source in (one for one in sources if one not in known):
                free = (entry for entry in candidates(source) if entry.clip and id(entry) not in claimed)
                if entry := next(free, None):
                    known[source] = entry
                    claimed.add(id(entry))
        return known

    def _alike(self, source: Source) -> Iterator[Entry]:
        alike = self._by_content[self._contents[source].digests]
        return (entry for entry in alike if entry.command == self._command)

    def _unchanged(self, source: Source) -> Iterator[Entry]:
        return (entry for entry in self._alike(source) if entry.source == _path_of(source))

    def _moved(self, source: Source) -> Iterator[Entry]:
        """A copy beside its original is a clip of its own, as it is when both are given at once."""
        if source.path and source.files and source.files[0].is_relative_to(source.path):
            first, digest = source.files[0].relative_to(source.path), self._contents[source].digests[0]
            for entry in self._alike(source):
                old = Path(entry.source or "", first)
                if entry.source and (digest_of_file(old) != digest or old.samefile(source.files[0])):
                    yield entry

    def _grown(self, source: Source) -> Iterator[Entry]:
        for entry in self._by_path[_path_of(source)] if source.path else ():
            is_ours = entry.command == self._command and any(entry.digests)
            if is_ours and is_part_of(entry.digests, self._contents[source].digests):
                yield entry

    def _unrecorded(self, source: Source) -> Iterator[Entry]:
        entries = self._by_path[_path_of(source)] if source.path else ()
        return (entry for entry in entries if entry.clip and not entry.digests and self._adopt(entry, source))

    def _beside_others(self, footage: Footage, source: Source | None) -> Footage:
        """Parent folders cannot tell it from another command's results, or from other footage at its path."""
        alike = self._by_content[self._contents[source].digests] if source else ()
        if any(entry.clip and entry.command != self._command for entry in alike):
            footage = replace(footage, stem=f"{footage.stem}_{self._command}")
        return replace(footage, parent=None) if source and self._shares_path(source) else footage

    def _shares_path(self, source: Source) -> bool:
        return bool(source.path) and any(entry.clip for entry in self._by_path[_path_of(source)])

    def _entry_of(self, item: Source | Failure, **fate: Any) -> Entry:
        digests, stamp = self._contents[item]
        return Entry(source=_path_of(item), command=self._command, digests=digests, stamp=stamp, **fate)

    def _still_needed(self, entries: list[Entry], renewed: set[int]) -> Iterator[Entry]:
        """The earlier entries, less those renewed and the failures that this run has looked into again."""
        given: defaultdict[str | None, set[tuple[str, ...]]] = defaultdict(set)
        for entry in entries:
            given[entry.source].add(entry.digests)
        for entry in self._ledger.entries:
            now = given.get(entry.source)
            is_retried = not entry.clip and now and (entry.digests in now or not any(entry.digests))
            if id(entry) not in renewed and not is_retried:
                if now and entry.source and any(map(any, now)):
                    entry.superseded = entry.digests not in now
                yield entry


def _path_of(item: Source | Failure) -> str | None:
    return str(absolute(item.path)) if item.path else None
