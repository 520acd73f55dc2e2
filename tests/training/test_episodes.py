import numpy as np

from handcue.hand.axes import project
from handcue.hand.skeleton import norm
from handcue.hand.trace import Series
from handcue.synthetic.errands import errand
from handcue.synthetic.gestures import perform
from handcue.synthetic.idling import idle
from handcue.synthetic.performer import Performer
from handcue_training.batches.augmentation import redirect
from handcue_training.batches.episodes import plan_episode
from handcue_training.batches.sampling import Lottery
from handcue_training.batches.streams import UNKNOWN_PHASE, stream_batch
from handcue_training.datasets.lessons import AFTERMATH_S, Lesson, Mark, lesson_of
from handcue_training.datasets.simulated import simulate
from handcue_training.datasets.take import Take
from handcue_training.labels import BUILT_IN, label_set
from handcue_training.recipe import load_recipe

TIMES = np.arange(0, 40, 0.05)


def idle_joints():
    performer = Performer(np.random.default_rng(0))
    while performer.t < TIMES[-1]:
        idle(performer)
    return performer.joints(TIMES)


def test_idle_episodes_never_replay_a_gesture_or_its_return():
    take = Take("take", "recording", TIMES, {"image": Series(TIMES, idle_joints())}, "right", ())
    lesson, rng = Lesson(take, (Mark(0, None, 19, 20, exact=True),), ()), np.random.default_rng(0)
    episodes = [episode for _ in range(200) if (episode := plan_episode(lesson, rng)).idle]
    assert len(episodes) > 20
    for episode in episodes:
        shown = np.interp(np.arange(0.01, episode.own[-1], 1 / 15), episode.own, episode.source)
        assert not episode.marks and not ((shown > 19) & (shown < 20 + AFTERMATH_S)).any()


def test_redirected_motion_goes_elsewhere_at_the_same_speed():
    joints = idle_joints()
    before, after = (
        np.diff(each[:, 0], axis=0) for each in (joints, redirect(joints, np.random.default_rng(1)))
    )
    np.testing.assert_allclose(norm(after), norm(before), atol=1e-5)
    assert not np.allclose(after, before, atol=1e-3)


def test_each_firing_follows_ticks_that_name_its_gesture():
    labels, spec = label_set(BUILT_IN), load_recipe(None).spotter
    lessons = [lesson_of(simulate(0, number, BUILT_IN, depth=False), BUILT_IN) for number in range(60)]
    batch = stream_batch(Lottery(lessons, spec.mix), spec, labels, np.random.default_rng(0))
    long = [firing for firing in batch.firings if firing.end - firing.start > 4]
    assert len(long) > 10
    for firing in long:
        assert batch.phases[int(firing.end) - 1] == firing.label
        assert batch.phases[int(firing.end) + 2] == len(labels) + firing.label
    assert batch.silent[batch.phases == 2 * len(labels)].all()
    assert not batch.silent[batch.phases == UNKNOWN_PHASE].any()


def test_the_reach_before_a_gesture_is_a_hard_negative_and_the_way_back_is_not():
    performer = Performer()
    with errand(performer):
        reached = performer.t
        perform(performer, "grab")
    (stroke,) = performer.strokes
    times = np.arange(0, performer.t, 0.05)
    take = Take(
        "take", "synthetic", times, {"image": Series(times, project(performer.joints(times)))}, "right", ()
    )
    movements = Lesson(take, (), ()).idle_strokes
    assert len(movements) == 3
    ((start, end),) = Lesson(take, (Mark(0, None, stroke.start, stroke.end, exact=True),), ()).idle_strokes
    assert reached - 0.1 <= start < end <= stroke.start


def test_a_reach_ends_on_time_in_its_pose():
    performer = Performer(np.random.default_rng(0))
    first, last = performer.at_home(), performer.at_home() + 5
    performer.settle(first)
    performer.reach(last, 0.5)
    before, midway, after = performer.poses(np.array([0, 0.25, performer.t]))
    assert performer.t == 0.5
    np.testing.assert_allclose([before, after], [first, last])
    assert np.ptp((midway - first) / (last - first)) > 0.1
