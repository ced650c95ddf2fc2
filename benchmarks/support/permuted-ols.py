"""Runs nilearn's permuted_ols on one thread: permuted-ols.py FOLDER SUBJECTS PERMUTATIONS.

Reads the doubles of images.bin, tested.bin and others.bin, a subject after another. Writes the
corrected p-values to p.bin, and prints the CPU seconds of the call.
"""
import os
import sys
import time

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = os.environ["MKL_NUM_THREADS"] = "1"
import numpy
from nilearn.mass_univariate import permuted_ols

folder, subjects, permutations = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
images, tested, others = (
    numpy.fromfile(os.path.join(folder, name + ".bin")).reshape(subjects, -1)
    for name in ("images", "tested", "others")
)
start = time.process_time()
result = permuted_ols(
    tested, images, others, n_perm=permutations, random_state=1, n_jobs=1, output_type="dict"
)
print(time.process_time() - start)
(10 ** -result["logp_max_t"][0]).tofile(os.path.join(folder, "p.bin"))
