<system version="2">
  <cpu host_hash="0x99e219aef1b21a58" numaid="0" affinity="00ff00ff" arch="x86_64" vendor="GenuineIntel" familyid="6" modelid="143">
    <pci busid="0000:10:00.0" class="0x060400" vendor="0x1000" device="0xc034" subsystem_vendor="0x1000" subsystem_device="0xc034" link_speed="32.0 GT/s PCIe" link_width="16">
      <pci busid="0000:12:00.0" class="0x020700" vendor="0x15b3" device="0x1021" subsystem_vendor="0x15b3" subsystem_device="0x1021" link_speed="32.0 GT/s PCIe" link_width="16">
        <nic>
          <net name="mlx5_0" dev="0" latency="0" speed="400000" port="1" guid="0xc655a77b03f4dfcf" gdr="1" net="1"/>
        </nic>
      </pci>
      <pci busid="0000:13:00.0" class="0x060400" vendor="0x1000" device="0xc034" subsystem_vendor="0x1000" subsystem_device="0xc034" link_speed="32.0 GT/s PCIe" link_width="16">
        <pci busid="0000:15:00.0" class="0x120000" vendor="0x1002" device="0x74a1" subsystem_vendor="0x1002" subsystem_device="0x74a1" link_speed="32.0 GT/s PCIe" link_width="16">
          <gpu dev="0" sm="152" gcn="gfx942" arch="38911" rank="3" gdr="1" mlopart="0">
            <xgmi target="0000:15:00.1" count="1" tclass="0x120000" fabric_supported="0"/>
            <xgmi target="0000:25:00.0" count="1" tclass="0x120000" fabric_supported="0"/>
            <xgmi target="0000:25:00.1" count="1" tclass="0x120000" fabric_supported="0"/>
          </gpu>
          <gpu dev="1" sm="152" gcn="gfx942" arch="38911" rank="2" gdr="1" mlopart="1">
            <xgmi target="0000:15:00.0" count="1" tclass="0x120000" fabric_supported="0"/>
            <xgmi target="0000:25:00.0" count="1" tclass="0x120000" fabric_supported="0"/>
            <xgmi target="0000:25:00.1" count="1" tclass="0x120000" fabric_supported="0"/>
          </gpu>
        </pci>
      </pci>
    </pci>
  </cpu>
  <cpu host_hash="0x99e219aef1b21a58" numaid="1" affinity="ff00ff00" arch="x86_64" vendor="GenuineIntel" familyid="6" modelid="143">
    <pci busid="0000:20:00.0" class="0x060400" vendor="0x1000" device="0xc034" subsystem_vendor="0x1000" subsystem_device="0xc034" link_speed="32.0 GT/s PCIe" link_width="16">
      <pci busid="0000:22:00.0" class="0x020700" vendor="0x15b3" device="0x1021" subsystem_vendor="0x15b3" subsystem_device="0x1021" link_speed="32.0 GT/s PCIe" link_width="16">
        <nic>
          <net name="mlx5_1" dev="1" latency="0" speed="400000" port="1" guid="0xc655a77b03f4dfdf" gdr="1" net="1"/>
        </nic>
      </pci>
      <pci busid="0000:23:00.0" class="0x060400" vendor="0x1000" device="0xc034" subsystem_vendor="0x1000" subsystem_device="0xc034" link_speed="32.0 GT/s PCIe" link_width="16">
        <pci busid="0000:25:00.0" class="0x120000" vendor="0x1002" device="0x74a1" subsystem_vendor="0x1002" subsystem_device="0x74a1" link_speed="32.0 GT/s PCIe" link_width="16">
          <gpu dev="2" sm="152" gcn="gfx942" arch="38911" rank="1" gdr="1" mlopart="0">
            <xgmi target="0000:15:00.0" count="1" tclass="0x120000" fabric_supported="0"/>
            <xgmi target="0000:15:00.1" count="1" tclass="0x120000" fabric_supported="0"/>
            <xgmi target="0000:25:00.1" count="1" tclass="0x120000" fabric_supported="0"/>
          </gpu>
          <gpu dev="3" sm="152" gcn="gfx942" arch="38911" rank="0" gdr="1" mlopart="1">
            <xgmi target="0000:15:00.0" count="1" tclass="0x120000" fabric_supported="0"/>
            <xgmi target="0000:15:00.1" count="1" tclass="0x120000" fabric_supported="0"/>
            <xgmi target="0000:25:00.0" count="1" tclass="0x120000" fabric_supported="0"/>
          </gpu>
        </pci>
      </pci>
    </pci>
  </cpu>
</system>
