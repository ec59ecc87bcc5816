import os

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "blogsite.settings")
# Tagvine scales by processes. BLAS threads only burn CPU on its small matrices, and can hang a forked worker.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
