"""Where a run happens: one process or many, on CPUs or GPUs, through Accelerate."""

import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from datetime import timedelta
from typing import TypeVar

import torch
from accelerate import Accelerator, DistributedDataParallelKwargs, InitProcessGroupKwargs

from vcod.concurrency import reading_ahead
from vcod.errors import VcodError
from vcod.runtime.devices import has_bfloat16, is_thread_safe
from vcod.training.recipe import Recipe

T = TypeVar("T")


@dataclass(frozen=True)
class DistributedContext:
    accelerator: Accelerator
    device: torch.device
    dtype: torch.dtype

    @property
    def is_main(self) -> bool:
        """Whether this is the one process that validates and writes."""
        return self.accelerator.is_main_process

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.device.type, torch.bfloat16, enabled=self.dtype == torch.bfloat16)

    def share(self, items: Sequence[T]) -> Sequence[T]:
        """This process's part."""
        return items[self.accelerator.process_index :: self.accelerator.num_processes]

    def prefetching(self, batches: Iterable[T]) -> AbstractContextManager[Iterator[T]]:
        """Makes the next batches on another thread, if the device allows that."""
        return reading_ahead(batches) if is_thread_safe(str(self.device)) else nullcontext(iter(batches))

    def wait(self) -> None:
        self.accelerator.wait_for_everyone()


def _has_bfloat16(device: torch.device) -> bool:
    """Emulated, it is many times slower than float32."""
    return torch.cpu._is_avx512_bf16_supported() if device.type == "cpu" else has_bfloat16(str(device))


@contextmanager
def open_context(device_name: str, recipe: Recipe) -> Iterator[DistributedContext]:
    """Under a launcher such as `torchrun`, each process takes its own device of the kind named."""
    device = torch.device(device_name)
    bfloat16 = recipe.precision == "bf16" or (recipe.precision == "auto" and _has_bfloat16(device))
    # Accelerate keeps its first settings for the life of the process, and a notebook may train again with
    # others. So it only joins the processes, and the device and the precision are chosen here.
    accelerator = Accelerator(
        cpu=device.type == "cpu" and "LOCAL_RANK" in os.environ,
        mixed_precision="no",
        device_placement=False,
        kwargs_handlers=[
            # The adapters rest at first.
            DistributedDataParallelKwargs(find_unused_parameters=True),
            InitProcessGroupKwargs(timeout=timedelta(hours=2)),
        ],
    )
    processes = accelerator.num_processes
    if recipe.batch_size % (processes * recipe.accumulation):
        raise VcodError(
            f"batch_size={recipe.batch_size} must be a multiple of the processes ({processes}) "
            f"times the accumulation ({recipe.accumulation})"
        )
    dtype = torch.bfloat16 if bfloat16 else torch.float32
    context = DistributedContext(accelerator, accelerator.device if processes > 1 else device, dtype)
    logger = logging.getLogger("vcod")
    level = logger.level
    if not context.is_main:  # Its messages would repeat the main one's.
        logger.setLevel(logging.ERROR)
    try:
        yield context
    finally:
        logger.setLevel(level)
