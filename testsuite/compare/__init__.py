# SPDX-License-Identifier: GPL-2.0-or-later
"""Submits the same requests to plain Slurm and to our plugins. scripts/compare runs it."""
