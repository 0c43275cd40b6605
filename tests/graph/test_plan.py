import pytest

from motifmill.graph.plan import DISPATCH, LONGEST, Pace


@pytest.mark.parametrize("total", [100, 5_000, 50_000, 1e7])
@pytest.mark.parametrize("threads", [2, 64, 1000])
def test_no_length_of_task_would_finish_much_sooner(threads, total):
    def span(seconds):
        return max(total / threads, total / seconds * DISPATCH) + seconds

    best = min(span(1.1**power) for power in range(-50, 60))
    assert span(Pace(threads).task_seconds(total)) <= 1.35 * best


def test_few_threads_keep_short_tasks():
    assert Pace(64).task_seconds(50_000) == LONGEST
