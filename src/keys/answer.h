/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * How a running slurmd tells our commands that it has the preload.
 *
 * They ask it, as "scontrol pidinfo" does, for the job of a process id that Linux never gives out.
 * Plain slurmd replies ESLURM_INVALID_JOB_ID, and logs no error. With the preload it replies
 * GC_ANSWER instead, plus the flags that apply. The only other reply that changes is
 * the one in keys/drain.h.
 */
#ifndef GC_KEYS_ANSWER_H
#define GC_KEYS_ANSWER_H

enum {
    GC_QUESTION_PID = 0x67630001,
    GC_ANSWER = 0x67630100,
    GC_ANSWER_FLAGS = 0xff,
    /* Whether its PluginDir has our directory. Up to 23.02 a reconfigure loads no other plugins. */
    GC_ANSWER_PLUGINDIR_AT_START = 1 << 0,
    GC_ANSWER_PLUGINDIR_NOW = 1 << 1,
};

/* Inside the library, once a daemon has read slurm.conf. `plugin_dir` must stay valid. */
void gc_answer_start(const char *plugin_dir);

#endif
