"""An audit's examples, for the player."""

from earmark.auditing.hearing import Example, before_and_after
from earmark.auditing.report import Audit
from earmark.figures.scene import Scene, Track
from earmark.tasks.task import Task


def example_captions(audit: Audit, example: Example) -> list[str]:
    answers = {"As it is": audit.clips[example.clip].answer, example.title: example.after}
    return [f"{title}: {audit.answer_text(answer, example.target)}" for title, answer in answers.items()]


def example_scenes(audit: Audit, task: Task, example: Example) -> list[Scene]:
    """The clip before and after its change."""
    pairs = zip(before_and_after(audit, task, example), example_captions(audit, example), strict=True)
    return [Scene(example.clip, clip.edges, [Track.bare(caption)], clip) for clip, caption in pairs]
