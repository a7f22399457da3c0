/* What the four-lane layers, which have no masked loads or stores, do one lane at a time. */

INLINE vf vf_splat(float x) {
    return (vf){x, x, x, x};
}

INLINE vd vd_splat(double x) {
    return (vd){x, x};
}

INLINE vf vf_load_part(const float *from, int lanes) {
    return (vf){from[0], lanes > 1 ? from[1] : 0, lanes > 2 ? from[2] : 0, lanes > 3 ? from[3] : 0};
}

INLINE void vf_store_part(float *to, vf x, int lanes) {
    UNROLL
    for (int i = 0; i < LANES; i++) {
        if (i < lanes) {
            to[i] = x[i];
        }
    }
}
