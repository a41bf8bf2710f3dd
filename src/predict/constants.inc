// The values of ModelConstants, each with its unit and source. `./dev fit` rewrites the fitted ones.
// clang-format off
// NOLINTBEGIN(modernize-use-std-numbers): a fitted value may be near one by chance.
.kernel_us = 5.58,  // us; fitted
.process_us = 7.87,  // us; fitted
.pytorch_us = 15.5,  // us; fitted
.thread_floor_us = 4.36,  // us per GPU; fitted
.eager_hop_us = 0.939,  // us; fitted
.bulk_hop_us = 3.14,  // us; fitted
.eager_host_hop_us = 9.82,  // us; fitted
.bulk_host_hop_us = 17.6,  // us; fitted
.remote_peer_us = 1.68,  // us per peer; fitted
.socket_hop_us = 30,  // us; assumed, as no run uses sockets
.xgmi_efficiency = 0.933,  // share; fitted
.nic_efficiency = 0.981,  // share; fitted
.pcie_efficiency = 0.78,  // share; 37.6 of 48 GB/s on 8 RTX PRO 6000 (plateaus.tsv)
.inner_efficiency = 0.52,  // share; 170 of 327 GB/s on MI300X CPX (RCCL's usage tips)
.socket_efficiency = 0.5,  // share; assumed, as no run uses sockets
.eager_efficiency = 0.474,  // share; fitted
.fan_efficiency = 0.855,  // share; fitted
.direct_efficiency = 0.823,  // share; fitted
.tree_efficiency = 0.6,  // share; trees against rings on Polaris (0.7) and Alps (0.5), both NVIDIA
.chain_efficiency = 0.319,  // share; fitted, to one run
.latency_low = 0.672,  // factor; fitted to left-out publishers
.latency_high = 1.87,  // factor; fitted to left-out publishers
.bandwidth_low = 0.8,  // factor; fitted to left-out publishers
.bandwidth_high = 1.2,  // factor; fitted to left-out publishers
// NOLINTEND(modernize-use-std-numbers)
// clang-format on
