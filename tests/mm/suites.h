/* The parts of the allocator's tests. Each runs the tests in the file of its name. */
#ifndef TESTS_MM_SUITES_H
#define TESTS_MM_SUITES_H

void test_contract(void);
void test_sequences(void);
void test_exhaustion(void);
void test_restart(void);
void test_bins(void);
void test_flushing(void);
void test_resizing(void);
void test_runs(void);
void test_growth(void);
void test_tables(void);
void test_space(void);
void test_baseline(void);
void test_checker(void);

#endif
