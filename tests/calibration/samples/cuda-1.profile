warpfit profile 1
device NVIDIA H100 80GB HBM3
backend cuda
date 2027-01-04
multiprocessors 132
major 9
warps_per_multiprocessor 64
blocks_per_multiprocessor 32
registers_per_multiprocessor 65536
shared_bytes_per_block 232448
cluster_blocks 8
memory_bytes 85000000000
cache_bytes 3.5e+07
memory_bytes_per_us 3e+06
memory_gathers_per_us 33000
cache_bytes_per_us 55000
cache_gathers_per_us 1000
instructions_per_us 4900
blocks_per_us 12.5
link_bytes_per_us 52000
cache_latency_us 0.15
memory_latency_us 0.35
launch_us 0.75
host_wait_us 8
grid_barrier_us 1.125
cluster_barrier_us 0.625
block_barrier_us 0.075
check 7575e417eb7954dd
