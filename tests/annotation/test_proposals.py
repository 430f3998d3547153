from tests.painted import RedDetector, picture
from tests.project.building import draw, new_project
from vcod.annotation import FlagKind, Proposer, review_flags
from vcod.masks import bounding_box

FIRST, SECOND = (16, 32, 24, 16), (104, 16, 16, 16)


class RedProposer(Proposer):
    def __init__(self):
        self.detector = RedDetector()


def test_the_first_sure_sighting_is_proposed_and_an_unlabelled_one_is_flagged(tmp_path):
    pictures = [picture(), picture(FIRST, level=150), picture(FIRST), picture(FIRST, SECOND, level=240)]
    project, proposer = new_project(tmp_path, pictures), RedProposer()
    assert proposer.scan(project, 1, cancelled=lambda: True) is None
    proposal = proposer.scan(project, 1)
    assert (proposal.frame_id, bounding_box(proposal.mask)) == (3, FIRST)
    assert proposer.detector.predictor.seen == 4 and project.state(1).labels == {}

    for frame in (3, 4):
        draw(project, frame, proposal.mask)
    [flag] = review_flags(project.state(1))
    assert (flag.kind, flag.frame_id, flag.box) == (FlagKind.UNLABELLED_OBJECT, 4, SECOND)
    assert bounding_box(proposer.scan(project, 1).mask) == SECOND


def test_nothing_is_proposed_in_empty_footage(tmp_path):
    assert RedProposer().scan(new_project(tmp_path, [picture()] * 2), 1) is None
