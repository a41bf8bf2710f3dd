- topology: tree
  cluster_default: true
  tree:
    switches:
      - switch: top
        children: [s1]
      - switch: s1
        nodes: &hosts n[1-2]
- topology: blocks
  block:
    block_sizes: [2, 4]
    blocks:
      - block: b1
        nodes: *hosts
