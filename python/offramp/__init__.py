"""Adapts PyTorch and Triton to offramp as they are imported. Nothing here is for users to call."""

import os

# The command unpacks this package in the toolkit's `python` folder.
TOOLKIT = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
DATA_FOLDER = os.path.dirname(TOOLKIT)
