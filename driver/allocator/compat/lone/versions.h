/* The versions of the lab that these headers can stand in for, in the order that they are tried.
 * MDRIVER_VERSION is one of them. */
#define MDRIVER_OURS 0    /* all of our mm.h, with the later labs' memlib calls too */
#define MDRIVER_CLASSIC 1 /* for a file that has its own types for mm_check and the like */
#define MDRIVER_2014 2
#define MDRIVER_2016 3
#define MDRIVER_UINT32 4
#define MDRIVER_BARE 5      /* for a file that has its own use for the later calls' names */
#define MDRIVER_NO_CONFIG 6 /* as 2014, but memlib.h has the constants */
