struct Job {
  unsigned char flag;
  double scale;
  unsigned count;
  float4 shift;
};

extern "C" __global__ void run(double* out, bool negate, Job job) {
  const double sum = job.flag + job.scale * job.count + job.shift.w;
  *out = negate ? -sum : sum;
}
