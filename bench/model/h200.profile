warpfit profile 1
device NVIDIA H200
backend cuda
date 2027-01-04
multiprocessors 132
major 9
warps_per_multiprocessor 64
blocks_per_multiprocessor 32
registers_per_multiprocessor 65536
shared_bytes_per_block 232448
cluster_blocks 8
memory_bytes 150109880320
cache_bytes 4.42799e+07
memory_bytes_per_us 4.44806e+06
memory_gathers_per_us 43233.5
cache_bytes_per_us 56605.5
cache_gathers_per_us 1180.29
instructions_per_us 4910.02
blocks_per_us 12.4798
link_bytes_per_us 35937.6
cache_latency_us 0.158981
memory_latency_us 0.366566
launch_us 0.475411
host_wait_us 9.9594
grid_barrier_us 1.00454
cluster_barrier_us 0.346611
block_barrier_us 0.0766573
check 54a28d50170ae76f
