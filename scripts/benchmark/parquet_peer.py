"""Reads a Parquet file's text column on one thread. Prints the CPU seconds, imports left out."""

import sys
import time

import pyarrow.parquet as pq  # type: ignore[import-untyped]

start = time.process_time()
# The default of 65,536 rows would charge pyarrow for touching gigabytes of fresh memory.
for _ in pq.ParquetFile(sys.argv[1]).iter_batches(256, columns=["text"], use_threads=False):
    pass
print(time.process_time() - start)
