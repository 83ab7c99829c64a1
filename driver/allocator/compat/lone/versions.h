/* The versions of the lab that the headers in this folder can imitate, in the order in which they
 * are tried. MDRIVER_VERSION is set to one of them. */
#define MDRIVER_OURS 0    /* our full mm.h, plus the later labs' memlib functions */
#define MDRIVER_CLASSIC 1 /* for a file that has its own types for mm_check and the like */
#define MDRIVER_2014 2
#define MDRIVER_2016 3
#define MDRIVER_UINT32 4
#define MDRIVER_BARE 5      /* for a file that uses the names in later.h for its own purposes */
#define MDRIVER_NO_CONFIG 6 /* like 2014, but the constants are in memlib.h */
