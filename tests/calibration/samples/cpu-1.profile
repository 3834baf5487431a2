warpfit profile 1
device Sample processor
backend cpu
date 2027-01-04
unsteady wake_us, launch_us
multiprocessors 8
cache_bytes 3e+07
memory_bytes_per_us 60000
memory_gathers_per_us 800
cache_bytes_per_us 40000
cache_gathers_per_us 1000
instructions_per_us 4000
blocks_per_us 150
cache_latency_us 0.1
memory_latency_us 0.125
launch_us 0.25
wake_us 1
host_wait_us 3
grid_barrier_us 1.5
thread_bytes_per_us 10000
check f1c5dc684bd2af9c
