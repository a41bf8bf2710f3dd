<graphs version="1">
  <!-- Planned by xtopo for several hosts: 96 GB/s in its model, of at most 96 GB/s -->
  <!-- gpu 0x0 is GPU 0000:15:00.0 partition 0 -->
  <!-- gpu 0x1 is GPU 0000:15:00.0 partition 1 -->
  <!-- gpu 0x2 is GPU 0000:25:00.0 partition 0 -->
  <!-- gpu 0x3 is GPU 0000:25:00.0 partition 1 -->
  <!-- net 0x0 is NIC mlx5_0 at 0000:12:00.0 -->
  <!-- net 0x1 is NIC mlx5_1 at 0000:22:00.0 -->
  <graph id="0" pattern="4" crossnic="2" nchannels="2" speedintra="48" speedinter="48" latencyinter="0" typeintra="NVL" typeinter="PXB" samechannels="0">
    <channel>
      <net dev="0x0"/>
      <gpu dev="0x0"/>
      <gpu dev="0x1"/>
      <gpu dev="0x2"/>
      <gpu dev="0x3"/>
      <net dev="0x1"/>
    </channel>
    <channel>
      <net dev="0x1"/>
      <gpu dev="0x2"/>
      <gpu dev="0x3"/>
      <gpu dev="0x0"/>
      <gpu dev="0x1"/>
      <net dev="0x0"/>
    </channel>
  </graph>
  <graph id="1" pattern="3" crossnic="0" nchannels="2" speedintra="24" speedinter="24" latencyinter="0" typeintra="NVL" typeinter="PXB" samechannels="0">
    <channel>
      <net dev="0x0"/>
      <gpu dev="0x0"/>
      <gpu dev="0x1"/>
      <gpu dev="0x2"/>
      <gpu dev="0x3"/>
      <net dev="0x0"/>
    </channel>
    <channel>
      <net dev="0x1"/>
      <gpu dev="0x2"/>
      <gpu dev="0x3"/>
      <gpu dev="0x0"/>
      <gpu dev="0x1"/>
      <net dev="0x1"/>
    </channel>
  </graph>
</graphs>
