/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Prints the microseconds of CPU that a process has used. /proc counts only in hundredths. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

int main(int argc, char **argv)
{
    struct timespec used;
    clockid_t clock;

    if (argc != 2 || clock_getcpuclockid((pid_t)strtol(argv[1], NULL, 10), &clock) ||
        clock_gettime(clock, &used)) {
        fputs("usage: cputime PID, of a running process\n", stderr);
        return 1;
    }
    printf("%lld\n", (long long)used.tv_sec * 1000000 + used.tv_nsec / 1000);
    return 0;
}
