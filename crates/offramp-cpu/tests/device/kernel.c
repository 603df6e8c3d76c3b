// The object that the tests' compiler returns for every kernel. It passes each entry on to the
// Rust function that the kernel's first argument points to, along with what the loader linked.

typedef unsigned u32;
typedef void Function(void);

Function offramp_suspend, offramp_fail, offramp_clock, offramp_is_local, offramp_directed;

// The device tells by this import whether a kernel calls the host.
#ifdef CALLS_HOST
Function offramp_pause;
#else
#define offramp_pause 0
#endif

// For baseline x86-64, each of these is a call to the library.
static float through_half(float x) { return (_Float16)x; }
static double floor_of_fma(double a, double b, double c) {
    return __builtin_floor(__builtin_fma(a, b, c));
}

// Absolute addresses in data.
static Function *const linked[] = {
    offramp_suspend,  offramp_fail,    offramp_clock,       offramp_is_local,
    offramp_directed, (Function *)through_half, (Function *)floor_of_fma,
};

struct Call {
    Function *const *linked;
    Function *pause;  // An address through a slot.
    u32 entry, warp_or_thread, point;
    unsigned long lanes;
    const unsigned long *scalars;
};
struct Launch { void (*const *params)(void *block, const struct Call *); };
struct Block { const struct Launch *launch; };

static void forward(struct Block *block, u32 entry, u32 who, u32 point, unsigned long lanes,
                    const unsigned long *scalars) {
    struct Call call = {linked, offramp_pause, entry, who, point, lanes, scalars};
    block->launch->params[0](block, &call);
}

void offramp_phases(struct Block *block) { forward(block, 0, 0, 0, 0, 0); }
void offramp_thread(struct Block *block, u32 thread) { forward(block, 1, thread, 0, 0, 0); }
void offramp_resume(struct Block *block, u32 warp, u32 point, unsigned long lanes,
                    const unsigned long *scalars) {
    forward(block, 2, warp, point, lanes, scalars);
}
