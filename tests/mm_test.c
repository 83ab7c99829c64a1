/* The allocator's tests. They are one program, so that coverage counts one copy of mm.c. */
#include "tests/mm/model.h"
#include "tests/mm/suites.h"

int main(void)
{
    model_init();
    test_contract();
    test_sequences();
    test_exhaustion();
    test_restart();
    test_bins();
    test_flushing();
    test_resizing();
    test_runs();
    test_growth();
    test_tables();
    test_space();
    test_baseline();
    test_checker();
    return 0;
}
