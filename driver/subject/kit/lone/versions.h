/* The values of MDRIVER_VERSION, which build.sh tries in turn. */
#define MDRIVER_CLASSIC 1 /* with the later labs' memlib calls too */
#define MDRIVER_2014 2
#define MDRIVER_2016 3
#define MDRIVER_UINT32 4
#define MDRIVER_BARE 5      /* for a file that has its own use for those calls' names */
#define MDRIVER_NO_CONFIG 6 /* as 2014, but memlib.h has the constants */
