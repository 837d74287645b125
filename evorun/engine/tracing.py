"""trace.txt: the algorithm's own account of one generation."""

from evorun.compiled import Routine, Struct, kernel
from evorun.engine.interfaces import Algorithm, AlgorithmState, Task
from evorun.engine.tables import Observer


class _Alarm(Struct):
    generation: int
    ringing: bool = False


@kernel
def _after_generation(alarm: _Alarm, generation: int) -> bool:
    alarm.ringing = generation == alarm.generation
    return alarm.ringing


def watch_one_generation(
    generation: int, algorithm: Algorithm, task: Task, state: AlgorithmState
) -> Observer:
    alarm = _Alarm(generation=generation)

    def drain() -> str:
        if not alarm.ringing:
            return ""
        alarm.ringing = False
        heading = f"How generation {generation} breeds generation {generation + 1}"
        return f"{heading}\n\n{algorithm.explain(task, state)}"

    return Observer("trace.txt", Routine(_after_generation, alarm), drain, lambda _: "")
