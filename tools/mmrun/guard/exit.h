/* What the guard does when a program ends. */
#ifndef MMRUN_EXIT_H
#define MMRUN_EXIT_H

void exit_start(void);

#endif
