<graphs version="1">
  <!-- Planned by xtopo for several hosts: 192 GB/s in its model, of at most 192 GB/s -->
  <!-- It applies to every communicator of a process, so each must have these 8 GPUs on each host -->
  <!-- gpu 0x0 is GPU 0001:01:00.0 partition 0 -->
  <!-- gpu 0x1 is GPU 0001:01:00.0 partition 1 -->
  <!-- gpu 0x2 is GPU 0002:01:00.0 partition 0 -->
  <!-- gpu 0x3 is GPU 0002:01:00.0 partition 1 -->
  <!-- gpu 0x4 is GPU 0003:01:00.0 partition 0 -->
  <!-- gpu 0x5 is GPU 0003:01:00.0 partition 1 -->
  <!-- gpu 0x6 is GPU 0004:01:00.0 partition 0 -->
  <!-- gpu 0x7 is GPU 0004:01:00.0 partition 1 -->
  <!-- net 0x0 is NIC bnxt_re0 at 0001:41:00.0 -->
  <!-- net 0x1 is NIC bnxt_re1 at 0002:41:00.0 -->
  <!-- net 0x2 is NIC bnxt_re2 at 0003:41:00.0 -->
  <!-- net 0x3 is NIC bnxt_re3 at 0004:41:00.0 -->
  <graph id="0" pattern="4" crossnic="2" nchannels="4" speedintra="48" speedinter="48" latencyinter="0" typeintra="NVL" typeinter="PXB" samechannels="0">
    <channel>
      <net dev="0x0"/>
      <gpu dev="0x0"/>
      <gpu dev="0x1"/>
      <gpu dev="0x2"/>
      <gpu dev="0x3"/>
      <gpu dev="0x6"/>
      <gpu dev="0x7"/>
      <gpu dev="0x4"/>
      <gpu dev="0x5"/>
      <net dev="0x2"/>
    </channel>
    <channel>
      <net dev="0x2"/>
      <gpu dev="0x5"/>
      <gpu dev="0x4"/>
      <gpu dev="0x7"/>
      <gpu dev="0x6"/>
      <gpu dev="0x3"/>
      <gpu dev="0x2"/>
      <gpu dev="0x1"/>
      <gpu dev="0x0"/>
      <net dev="0x0"/>
    </channel>
    <channel>
      <net dev="0x1"/>
      <gpu dev="0x2"/>
      <gpu dev="0x3"/>
      <gpu dev="0x4"/>
      <gpu dev="0x5"/>
      <gpu dev="0x0"/>
      <gpu dev="0x1"/>
      <gpu dev="0x6"/>
      <gpu dev="0x7"/>
      <net dev="0x3"/>
    </channel>
    <channel>
      <net dev="0x3"/>
      <gpu dev="0x7"/>
      <gpu dev="0x6"/>
      <gpu dev="0x1"/>
      <gpu dev="0x0"/>
      <gpu dev="0x5"/>
      <gpu dev="0x4"/>
      <gpu dev="0x3"/>
      <gpu dev="0x2"/>
      <net dev="0x1"/>
    </channel>
  </graph>
  <graph id="1" pattern="3" crossnic="0" nchannels="4" speedintra="48" speedinter="48" latencyinter="0" typeintra="NVL" typeinter="PXB" samechannels="0">
    <channel>
      <net dev="0x0"/>
      <gpu dev="0x0"/>
      <gpu dev="0x1"/>
      <gpu dev="0x2"/>
      <gpu dev="0x3"/>
      <gpu dev="0x6"/>
      <gpu dev="0x7"/>
      <gpu dev="0x4"/>
      <gpu dev="0x5"/>
      <net dev="0x0"/>
    </channel>
    <channel>
      <net dev="0x2"/>
      <gpu dev="0x5"/>
      <gpu dev="0x4"/>
      <gpu dev="0x7"/>
      <gpu dev="0x6"/>
      <gpu dev="0x3"/>
      <gpu dev="0x2"/>
      <gpu dev="0x1"/>
      <gpu dev="0x0"/>
      <net dev="0x2"/>
    </channel>
    <channel>
      <net dev="0x1"/>
      <gpu dev="0x2"/>
      <gpu dev="0x3"/>
      <gpu dev="0x4"/>
      <gpu dev="0x5"/>
      <gpu dev="0x0"/>
      <gpu dev="0x1"/>
      <gpu dev="0x6"/>
      <gpu dev="0x7"/>
      <net dev="0x1"/>
    </channel>
    <channel>
      <net dev="0x3"/>
      <gpu dev="0x7"/>
      <gpu dev="0x6"/>
      <gpu dev="0x1"/>
      <gpu dev="0x0"/>
      <gpu dev="0x5"/>
      <gpu dev="0x4"/>
      <gpu dev="0x3"/>
      <gpu dev="0x2"/>
      <net dev="0x3"/>
    </channel>
  </graph>
</graphs>
