<abi-corpus version='2.1' soname='libxtopo.so.0'>
  <elf-variable-symbols>
    <elf-symbol name='constants' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='xtopo_bind_thread_in_XTOPO_0_4' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='xtopo_class_name_in_XTOPO_0_4' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='xtopo_create_in_XTOPO_0_4' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='xtopo_destroy_in_XTOPO_0_4' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='xtopo_diagnose_in_XTOPO_0_4' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='xtopo_get_cpu_in_XTOPO_0_4' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='xtopo_get_cpus_in_XTOPO_0_4' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='xtopo_get_flush_in_XTOPO_0_4' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='xtopo_get_gpu_in_XTOPO_0_4' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='xtopo_get_graph_in_XTOPO_0_4' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='xtopo_get_limiting_finding_in_XTOPO_0_4' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='xtopo_get_local_nic_in_XTOPO_0_4' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='xtopo_get_net_device_in_XTOPO_0_4' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='xtopo_get_nic_in_XTOPO_0_4' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='xtopo_get_node_id_in_XTOPO_0_4' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='xtopo_get_parent_rank_in_XTOPO_0_4' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='xtopo_get_pxn_in_XTOPO_0_4' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='xtopo_get_rank_in_XTOPO_0_4' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='xtopo_get_rccl_graph_in_XTOPO_0_4' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='xtopo_get_ring_in_XTOPO_0_4' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='xtopo_get_round_in_XTOPO_0_4' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='xtopo_get_route_in_XTOPO_0_4' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='xtopo_get_seat_in_XTOPO_0_4' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='xtopo_get_summary_in_XTOPO_0_4' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='xtopo_get_whereabouts_in_XTOPO_0_4' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='xtopo_last_error_in_XTOPO_0_4' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='xtopo_path_from_nic_in_XTOPO_0_4' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='xtopo_path_to_nic_in_XTOPO_0_4' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='xtopo_path_to_rank_in_XTOPO_0_4' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='xtopo_pick_in_XTOPO_0_4' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='xtopo_place_in_XTOPO_0_4' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='xtopo_predict_in_XTOPO_0_4' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='xtopo_split_by_colour_in_XTOPO_0_4' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='xtopo_split_in_XTOPO_0_4' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='xtopo_time_flows_in_XTOPO_0_4' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='xtopo_version_in_XTOPO_0_4' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
  </elf-variable-symbols>
  <abi-instr address-size='64' path='interface.c' language='LANG_C11'>
    <type-decl name='char' size-in-bits='8' id='a84c031d'/>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='1024' id='e3204322'>
      <subrange length='128' type-id='f0981eeb' id='1eb1687a'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='192' id='6653bb13'>
      <subrange length='24' type-id='f0981eeb' id='fdd3342b'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='2048' id='d1617432'>
      <subrange length='256' type-id='f0981eeb' id='36e5b9fa'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='32768' id='d16c6df4'>
      <subrange length='4096' type-id='f0981eeb' id='bc1b5ddc'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='4096' id='9b924fd5'>
      <subrange length='512' type-id='f0981eeb' id='c11630dd'/>
    </array-type-def>
    <type-decl name='double' size-in-bits='64' id='a0eb0f08'/>
    <enum-decl name='constants' id='71b97ec5'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='NONE' value='-1'/>
    </enum-decl>
    <enum-decl name='xtopo_algorithm' id='e42efda6'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='XTOPO_FASTEST' value='-1'/>
      <enumerator name='XTOPO_RING' value='0'/>
      <enumerator name='XTOPO_TREE' value='1'/>
      <enumerator name='XTOPO_DIRECT' value='2'/>
      <enumerator name='XTOPO_HIERARCHICAL' value='3'/>
    </enum-decl>
    <enum-decl name='xtopo_class' id='dd260dcb'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='XTOPO_LOC' value='0'/>
      <enumerator name='XTOPO_XGMI' value='1'/>
      <enumerator name='XTOPO_NVB' value='2'/>
      <enumerator name='XTOPO_C2C' value='3'/>
      <enumerator name='XTOPO_PIX' value='4'/>
      <enumerator name='XTOPO_PXB' value='5'/>
      <enumerator name='XTOPO_P2C' value='6'/>
      <enumerator name='XTOPO_PXN' value='7'/>
      <enumerator name='XTOPO_PHB' value='8'/>
      <enumerator name='XTOPO_SYS' value='9'/>
      <enumerator name='XTOPO_NET' value='10'/>
      <enumerator name='XTOPO_DIS' value='11'/>
    </enum-decl>
    <enum-decl name='xtopo_collective' id='f1571551'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='XTOPO_ALL_REDUCE' value='0'/>
      <enumerator name='XTOPO_ALL_GATHER' value='1'/>
      <enumerator name='XTOPO_REDUCE_SCATTER' value='2'/>
      <enumerator name='XTOPO_BROADCAST' value='3'/>
      <enumerator name='XTOPO_REDUCE' value='4'/>
      <enumerator name='XTOPO_ALLTOALL' value='5'/>
      <enumerator name='XTOPO_SENDRECV' value='6'/>
    </enum-decl>
    <enum-decl name='xtopo_flush' id='ed47de19'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='XTOPO_FLUSH_NEVER' value='0'/>
      <enumerator name='XTOPO_FLUSH_UNLESS_MANAGED' value='1'/>
      <enumerator name='XTOPO_FLUSH_ALWAYS' value='2'/>
    </enum-decl>
    <enum-decl name='xtopo_launch' id='90db7a6a'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='XTOPO_LAUNCH_PROCESS' value='0'/>
      <enumerator name='XTOPO_LAUNCH_THREAD' value='1'/>
      <enumerator name='XTOPO_LAUNCH_GRAPH' value='2'/>
      <enumerator name='XTOPO_LAUNCH_PYTORCH' value='3'/>
    </enum-decl>
    <enum-decl name='xtopo_pattern' id='d7aa4ead'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='XTOPO_PATTERN_NONE' value='0'/>
      <enumerator name='XTOPO_PATTERN_BALANCED_TREE' value='1'/>
      <enumerator name='XTOPO_PATTERN_TREE' value='3'/>
      <enumerator name='XTOPO_PATTERN_RING' value='4'/>
    </enum-decl>
    <enum-decl name='xtopo_result' id='54e73390'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='XTOPO_OK' value='0'/>
      <enumerator name='XTOPO_FAILED' value='1'/>
      <enumerator name='XTOPO_PEER_FAILED' value='2'/>
      <enumerator name='XTOPO_INVALID_ARGUMENT' value='3'/>
      <enumerator name='XTOPO_NOT_LOCAL' value='4'/>
      <enumerator name='XTOPO_OUT_OF_MEMORY' value='5'/>
      <enumerator name='XTOPO_INTERNAL_ERROR' value='6'/>
    </enum-decl>
    <enum-decl name='xtopo_severity' id='3dab46be'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='XTOPO_NOTE' value='0'/>
      <enumerator name='XTOPO_WARNING' value='1'/>
      <enumerator name='XTOPO_ERROR' value='2'/>
    </enum-decl>
    <enum-decl name='xtopo_transport' id='6e609b66'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='XTOPO_TRANSPORT_SELF' value='0'/>
      <enumerator name='XTOPO_TRANSPORT_P2P' value='1'/>
      <enumerator name='XTOPO_TRANSPORT_SHM' value='2'/>
      <enumerator name='XTOPO_TRANSPORT_NET' value='3'/>
    </enum-decl>
    <type-decl name='float' size-in-bits='32' id='a6c45d85'/>
    <type-decl name='int' size-in-bits='32' id='95e97e5e'/>
    <array-type-def dimensions='1' type-id='95e97e5e' size-in-bits='64' id='e4266c7e'>
      <subrange length='2' type-id='f0981eeb' id='52efc4ef'/>
    </array-type-def>
    <array-type-def dimensions='2' type-id='95e97e5e' size-in-bits='192' id='169ee73b'>
      <subrange length='2' type-id='f0981eeb' id='52efc4ef'/>
      <subrange length='3' type-id='f0981eeb' id='56f209d2'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='95e97e5e' size-in-bits='1024' id='9e942f0d'>
      <subrange length='32' type-id='f0981eeb' id='ae5bde82'/>
    </array-type-def>
    <type-decl name='long int' size-in-bits='64' id='95e97e5f'/>
    <class-decl name='xtopo_choice' size-in-bits='98496' is-struct='yes' visibility='default' id='524b312f'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='gb_per_s' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='exhaustive' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='hip_visible_devices' type-id='d16c6df4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32928'>
        <var-decl name='nics' type-id='d16c6df4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='65696'>
        <var-decl name='cpus' type-id='d16c6df4' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='xtopo_cpu' size-in-bits='512' is-struct='yes' visibility='default' id='19b707ee'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='arch' type-id='6653bb13' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='vendor' type-id='6653bb13' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='family' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='480'>
        <var-decl name='model' type-id='95e97e5e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='xtopo_diagnostic' size-in-bits='384' is-struct='yes' visibility='default' id='425a870b'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='severity' type-id='4d5f52aa' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='id' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='where' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='message' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='fix' type-id='80f4b756' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='xtopo_flow' size-in-bits='256' is-struct='yes' visibility='default' id='0dc9729c'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='from' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='to' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='nic' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='bytes' type-id='a0eb0f08' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='xtopo_gpu' size-in-bits='576' is-struct='yes' visibility='default' id='652f297a'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='bus_id' type-id='6653bb13' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='arch' type-id='6653bb13' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='partition' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='480'>
        <var-decl name='compute_units' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='numa' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='544'>
        <var-decl name='nics' type-id='95e97e5e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='xtopo_graph' size-in-bits='512' is-struct='yes' visibility='default' id='6e7c5058'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='pattern' type-id='874f2ec1' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='channels' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='gb_per_s' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='bound_gb_per_s' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='within_gb_per_s' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='between_gb_per_s' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='nic_latency_us' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='between_gpus' type-id='82e37317' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='480'>
        <var-decl name='to_nics' type-id='82e37317' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='xtopo_group' size-in-bits='384' is-struct='yes' visibility='default' id='85265cb7'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='rank' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='ranks' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='all_gather' type-id='70b6cfe6' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='report' type-id='86bb57a7' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='context' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='whole_job_only' type-id='95e97e5e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='xtopo_net_device' size-in-bits='5312' is-struct='yes' visibility='default' id='4380891a'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='name' type-id='9b924fd5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='4160'>
        <var-decl name='gb_per_s' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='4224'>
        <var-decl name='nic_count' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='4256'>
        <var-decl name='nics' type-id='9e942f0d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='xtopo_nic' size-in-bits='1536' is-struct='yes' visibility='default' id='619441e2'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='name' type-id='e3204322' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1088'>
        <var-decl name='bus_id' type-id='6653bb13' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1280'>
        <var-decl name='port' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1344'>
        <var-decl name='gb_per_s' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1408'>
        <var-decl name='latency_us' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1472'>
        <var-decl name='max_connections' type-id='95e97e5e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='xtopo_options' size-in-bits='384' is-struct='yes' visibility='default' id='35cafeda'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='input' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='settings' type-id='13956559' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='nics' type-id='9604109f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='nic_count' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='288'>
        <var-decl name='no_hip' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='network_address' type-id='80f4b756' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='xtopo_parallelism' size-in-bits='320' is-struct='yes' visibility='default' id='d8ba3d7e'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='tensor' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='context' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='expert' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='pipeline' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='replicas' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='224'>
        <var-decl name='hosts' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='ranks_per_host' type-id='95e97e5e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='xtopo_path' size-in-bits='2304' is-struct='yes' visibility='default' id='438ad793'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='path_class' type-id='82e37317' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='gb_per_s' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='direct' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='224'>
        <var-decl name='relay' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='reason' type-id='d1617432' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='xtopo_place_of_rank' size-in-bits='98496' is-struct='yes' visibility='default' id='9b9fbb2c'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='host' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='device' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='numa' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='hip_visible_devices' type-id='d16c6df4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32928'>
        <var-decl name='nics' type-id='d16c6df4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='65696'>
        <var-decl name='cpus' type-id='d16c6df4' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='xtopo_plugin_nic' size-in-bits='576' is-struct='yes' visibility='default' id='e5d405e6'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='pci' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='guid' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='port' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='288'>
        <var-decl name='mbit_per_s' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='gpudirect' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='352'>
        <var-decl name='has_rail' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='rail' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='416'>
        <var-decl name='plane' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='latency_us' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='max_connections' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='544'>
        <var-decl name='force_flush' type-id='95e97e5e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='xtopo_prediction' size-in-bits='512' is-struct='yes' visibility='default' id='9c58d261'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='possible' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='algorithm' type-id='e01b35c2' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='channels' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='time_us' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='low_us' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='high_us' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='algbw_gb_per_s' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='busbw_gb_per_s' type-id='a0eb0f08' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='xtopo_pxn' size-in-bits='2176' is-struct='yes' visibility='default' id='86aaa9c6'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='relay' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='nic' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='reason' type-id='d1617432' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='xtopo_rccl_graph' size-in-bits='320' is-struct='yes' visibility='default' id='1e9cf7b3'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='pattern' type-id='874f2ec1' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='channels' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='same_channels' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='bw_intra' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='bw_inter' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='224'>
        <var-decl name='latency_inter' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='type_intra' type-id='82e37317' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='288'>
        <var-decl name='type_inter' type-id='82e37317' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='xtopo_route' size-in-bits='320' is-struct='yes' visibility='default' id='ba2d1489'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='transport' type-id='69e6771a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='send_nic' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='receive_nic' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='relay' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='relay_nic' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='224'>
        <var-decl name='receive_relay' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='receive_relay_nic' type-id='95e97e5e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='xtopo_seat' size-in-bits='512' is-struct='yes' visibility='default' id='827107d5'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='previous' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='next' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='receive_nic' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='send_nic' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='tree_nic' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='224'>
        <var-decl name='parent' type-id='e4266c7e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='288'>
        <var-decl name='children' type-id='169ee73b' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='xtopo_summary' size-in-bits='768' is-struct='yes' visibility='default' id='08e509ac'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='ranks' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='hosts' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='domains' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='channels' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='ring_gb_per_s' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='bound_gb_per_s' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='tree_gb_per_s' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='between_gpus' type-id='82e37317' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='416'>
        <var-decl name='to_nics' type-id='82e37317' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='channels_to_run' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='480'>
        <var-decl name='p2p_channels' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='p2p_channels_per_peer' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='network_gb_per_s' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='mixed_cpus' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='672'>
        <var-decl name='limiting_rank' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='limiting_findings' type-id='95e97e5e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='xtopo_whereabouts' size-in-bits='192' is-struct='yes' visibility='default' id='12ddc83d'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='host' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='domain' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='local_rank' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='local_ranks' type-id='95e97e5e' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='__int64_t' type-id='95e97e5f' id='0c9942d2'/>
    <typedef-decl name='__uint64_t' type-id='f0981eeb' id='8910171f'/>
    <typedef-decl name='int64_t' type-id='0c9942d2' id='9da381c4'/>
    <typedef-decl name='size_t' type-id='f0981eeb' id='b59d7dce'/>
    <typedef-decl name='uint64_t' type-id='8910171f' id='9c313c2d'/>
    <typedef-decl name='xtopo_algorithm' type-id='e42efda6' id='e01b35c2'/>
    <typedef-decl name='xtopo_all_gather' type-id='4fda1c46' id='70b6cfe6'/>
    <typedef-decl name='xtopo_choice' type-id='524b312f' id='c3c8085e'/>
    <typedef-decl name='xtopo_class' type-id='dd260dcb' id='82e37317'/>
    <typedef-decl name='xtopo_collective' type-id='f1571551' id='45edd2c5'/>
    <typedef-decl name='xtopo_comm' type-id='4ddda06c' id='0e681b11'/>
    <typedef-decl name='xtopo_cpu' type-id='19b707ee' id='7b7ac971'/>
    <typedef-decl name='xtopo_diagnostic' type-id='425a870b' id='be9df136'/>
    <typedef-decl name='xtopo_flow' type-id='0dc9729c' id='6c427fed'/>
    <typedef-decl name='xtopo_flush' type-id='ed47de19' id='97ece225'/>
    <typedef-decl name='xtopo_gpu' type-id='652f297a' id='c96bc0fd'/>
    <typedef-decl name='xtopo_graph' type-id='6e7c5058' id='cb21f51f'/>
    <typedef-decl name='xtopo_group' type-id='85265cb7' id='6e9126c4'/>
    <typedef-decl name='xtopo_launch' type-id='90db7a6a' id='b22adb4e'/>
    <typedef-decl name='xtopo_net_device' type-id='4380891a' id='81d3e01b'/>
    <typedef-decl name='xtopo_nic' type-id='619441e2' id='a8df6079'/>
    <typedef-decl name='xtopo_options' type-id='35cafeda' id='9a37056d'/>
    <typedef-decl name='xtopo_parallelism' type-id='d8ba3d7e' id='2d48e379'/>
    <typedef-decl name='xtopo_path' type-id='438ad793' id='d45d28de'/>
    <typedef-decl name='xtopo_pattern' type-id='d7aa4ead' id='874f2ec1'/>
    <typedef-decl name='xtopo_place_of_rank' type-id='9b9fbb2c' id='d14342db'/>
    <typedef-decl name='xtopo_plugin_nic' type-id='e5d405e6' id='79e5ba3f'/>
    <typedef-decl name='xtopo_prediction' type-id='9c58d261' id='06c4e61c'/>
    <typedef-decl name='xtopo_pxn' type-id='86aaa9c6' id='487992a9'/>
    <typedef-decl name='xtopo_rccl_graph' type-id='1e9cf7b3' id='107beba6'/>
    <typedef-decl name='xtopo_result' type-id='54e73390' id='4609804c'/>
    <typedef-decl name='xtopo_route' type-id='ba2d1489' id='4cf10036'/>
    <typedef-decl name='xtopo_seat' type-id='827107d5' id='ea0f6400'/>
    <typedef-decl name='xtopo_severity' type-id='3dab46be' id='4d5f52aa'/>
    <typedef-decl name='xtopo_summary' type-id='08e509ac' id='ec92a16b'/>
    <typedef-decl name='xtopo_transport' type-id='6e609b66' id='69e6771a'/>
    <typedef-decl name='xtopo_whereabouts' type-id='12ddc83d' id='8090b5c2'/>
    <type-decl name='unnamed-enum-underlying-type-32' is-anonymous='yes' size-in-bits='32' alignment-in-bits='32' id='9cac1fee'/>
    <type-decl name='unsigned long int' size-in-bits='64' id='f0981eeb'/>
    <qualified-type-def type-id='a84c031d' const='yes' id='9b45d938'/>
    <pointer-type-def type-id='9b45d938' size-in-bits='64' id='80f4b756'/>
    <pointer-type-def type-id='403dbc71' size-in-bits='64' id='e5f872ed'/>
    <pointer-type-def type-id='e9d30b93' size-in-bits='64' id='167ac9ff'/>
    <qualified-type-def type-id='80f4b756' const='yes' id='b99c00c9'/>
    <pointer-type-def type-id='b99c00c9' size-in-bits='64' id='13956559'/>
    <qualified-type-def type-id='95e97e5e' const='yes' id='2448a865'/>
    <pointer-type-def type-id='2448a865' size-in-bits='64' id='6d60f45d'/>
    <qualified-type-def type-id='0e681b11' const='yes' id='029b0961'/>
    <pointer-type-def type-id='029b0961' size-in-bits='64' id='650fa111'/>
    <qualified-type-def type-id='be9df136' const='yes' id='a650e286'/>
    <pointer-type-def type-id='a650e286' size-in-bits='64' id='7d54d4c4'/>
    <qualified-type-def type-id='6c427fed' const='yes' id='940d5ddd'/>
    <pointer-type-def type-id='940d5ddd' size-in-bits='64' id='080aebd5'/>
    <qualified-type-def type-id='6e9126c4' const='yes' id='a5936f14'/>
    <pointer-type-def type-id='a5936f14' size-in-bits='64' id='e5181e9a'/>
    <qualified-type-def type-id='9a37056d' const='yes' id='9ddc74fd'/>
    <pointer-type-def type-id='9ddc74fd' size-in-bits='64' id='590bee75'/>
    <qualified-type-def type-id='2d48e379' const='yes' id='3c429249'/>
    <pointer-type-def type-id='3c429249' size-in-bits='64' id='3fcc71d9'/>
    <qualified-type-def type-id='79e5ba3f' const='yes' id='f4c44c6f'/>
    <pointer-type-def type-id='f4c44c6f' size-in-bits='64' id='9604109f'/>
    <pointer-type-def type-id='a0eb0f08' size-in-bits='64' id='7408d286'/>
    <pointer-type-def type-id='26f00eb4' size-in-bits='64' id='4fda1c46'/>
    <pointer-type-def type-id='95e97e5e' size-in-bits='64' id='7292109c'/>
    <pointer-type-def type-id='9da381c4' size-in-bits='64' id='cb785ebf'/>
    <pointer-type-def type-id='7e683b15' size-in-bits='64' id='a333a159'/>
    <pointer-type-def type-id='1fd6f5b9' size-in-bits='64' id='f23d4ced'/>
    <pointer-type-def type-id='0cd70f87' size-in-bits='64' id='deebee1b'/>
    <pointer-type-def type-id='358a16ba' size-in-bits='64' id='e3ab0b74'/>
    <pointer-type-def type-id='ca0be8a1' size-in-bits='64' id='a84390a5'/>
    <pointer-type-def type-id='4af92de2' size-in-bits='64' id='36bb894c'/>
    <pointer-type-def type-id='85d08f79' size-in-bits='64' id='21641945'/>
    <pointer-type-def type-id='467f5f18' size-in-bits='64' id='131bc50a'/>
    <pointer-type-def type-id='2c8a915f' size-in-bits='64' id='62a9d49b'/>
    <pointer-type-def type-id='e3a826a8' size-in-bits='64' id='2b5a89ba'/>
    <pointer-type-def type-id='79a1dcc0' size-in-bits='64' id='fd24ce5a'/>
    <pointer-type-def type-id='c8b4f672' size-in-bits='64' id='9f926e74'/>
    <pointer-type-def type-id='49d415a4' size-in-bits='64' id='930d4436'/>
    <pointer-type-def type-id='d66deffb' size-in-bits='64' id='d9d823b7'/>
    <pointer-type-def type-id='03af2a94' size-in-bits='64' id='fa11c6e6'/>
    <pointer-type-def type-id='db41ac79' size-in-bits='64' id='c393c635'/>
    <pointer-type-def type-id='4a4240f3' size-in-bits='64' id='5190f79f'/>
    <pointer-type-def type-id='e125243d' size-in-bits='64' id='067cf831'/>
    <pointer-type-def type-id='8c599be0' size-in-bits='64' id='5aaba692'/>
    <pointer-type-def type-id='f0d37829' size-in-bits='64' id='2d51698d'/>
    <pointer-type-def type-id='894abbc2' size-in-bits='64' id='6a1cb3fc'/>
    <pointer-type-def type-id='b997b85d' size-in-bits='64' id='259a1461'/>
    <pointer-type-def type-id='ae730bcc' size-in-bits='64' id='52046186'/>
    <pointer-type-def type-id='8633a887' size-in-bits='64' id='f179a043'/>
    <pointer-type-def type-id='6622505b' size-in-bits='64' id='32bdcbd7'/>
    <pointer-type-def type-id='49f060bc' size-in-bits='64' id='b6d3ea2e'/>
    <pointer-type-def type-id='de9fe574' size-in-bits='64' id='6acbd08e'/>
    <pointer-type-def type-id='28364011' size-in-bits='64' id='18ff9c35'/>
    <pointer-type-def type-id='af93ad4c' size-in-bits='64' id='3d1fc006'/>
    <pointer-type-def type-id='9c313c2d' size-in-bits='64' id='5d6479ae'/>
    <pointer-type-def type-id='e68060fb' size-in-bits='64' id='86bb57a7'/>
    <pointer-type-def type-id='6a15be77' size-in-bits='64' id='78b7fa4b'/>
    <pointer-type-def type-id='48b5725f' size-in-bits='64' id='eaa32e2f'/>
    <pointer-type-def type-id='c3c8085e' size-in-bits='64' id='0b97cf67'/>
    <pointer-type-def type-id='0e681b11' size-in-bits='64' id='462a555a'/>
    <pointer-type-def type-id='462a555a' size-in-bits='64' id='e4a47f50'/>
    <pointer-type-def type-id='7b7ac971' size-in-bits='64' id='a088f014'/>
    <pointer-type-def type-id='be9df136' size-in-bits='64' id='558a17eb'/>
    <pointer-type-def type-id='97ece225' size-in-bits='64' id='a5741608'/>
    <pointer-type-def type-id='c96bc0fd' size-in-bits='64' id='9d30bbd8'/>
    <pointer-type-def type-id='cb21f51f' size-in-bits='64' id='9255f48e'/>
    <pointer-type-def type-id='81d3e01b' size-in-bits='64' id='44f6b858'/>
    <pointer-type-def type-id='a8df6079' size-in-bits='64' id='0943be60'/>
    <pointer-type-def type-id='d45d28de' size-in-bits='64' id='86509263'/>
    <pointer-type-def type-id='d14342db' size-in-bits='64' id='f09d563a'/>
    <pointer-type-def type-id='06c4e61c' size-in-bits='64' id='24757909'/>
    <pointer-type-def type-id='487992a9' size-in-bits='64' id='5cbcf0ec'/>
    <pointer-type-def type-id='107beba6' size-in-bits='64' id='5755b063'/>
    <pointer-type-def type-id='4cf10036' size-in-bits='64' id='725ebdf1'/>
    <pointer-type-def type-id='ea0f6400' size-in-bits='64' id='a98ad0a5'/>
    <pointer-type-def type-id='ec92a16b' size-in-bits='64' id='f61c968a'/>
    <pointer-type-def type-id='8090b5c2' size-in-bits='64' id='cc078cbd'/>
    <class-decl name='xtopo_comm' is-struct='yes' visibility='default' is-declaration-only='yes' id='4ddda06c'/>
    <type-decl name='void' id='48b5725f'/>
    <var-decl name='constants' type-id='71b97ec5' mangled-name='constants' visibility='default' elf-symbol-id='constants'/>
    <var-decl name='xtopo_bind_thread_in_XTOPO_0_4' type-id='e3ab0b74' mangled-name='xtopo_bind_thread_in_XTOPO_0_4' visibility='default' elf-symbol-id='xtopo_bind_thread_in_XTOPO_0_4'/>
    <var-decl name='xtopo_class_name_in_XTOPO_0_4' type-id='167ac9ff' mangled-name='xtopo_class_name_in_XTOPO_0_4' visibility='default' elf-symbol-id='xtopo_class_name_in_XTOPO_0_4'/>
    <var-decl name='xtopo_create_in_XTOPO_0_4' type-id='6acbd08e' mangled-name='xtopo_create_in_XTOPO_0_4' visibility='default' elf-symbol-id='xtopo_create_in_XTOPO_0_4'/>
    <var-decl name='xtopo_destroy_in_XTOPO_0_4' type-id='78b7fa4b' mangled-name='xtopo_destroy_in_XTOPO_0_4' visibility='default' elf-symbol-id='xtopo_destroy_in_XTOPO_0_4'/>
    <var-decl name='xtopo_diagnose_in_XTOPO_0_4' type-id='32bdcbd7' mangled-name='xtopo_diagnose_in_XTOPO_0_4' visibility='default' elf-symbol-id='xtopo_diagnose_in_XTOPO_0_4'/>
    <var-decl name='xtopo_get_cpu_in_XTOPO_0_4' type-id='067cf831' mangled-name='xtopo_get_cpu_in_XTOPO_0_4' visibility='default' elf-symbol-id='xtopo_get_cpu_in_XTOPO_0_4'/>
    <var-decl name='xtopo_get_cpus_in_XTOPO_0_4' type-id='21641945' mangled-name='xtopo_get_cpus_in_XTOPO_0_4' visibility='default' elf-symbol-id='xtopo_get_cpus_in_XTOPO_0_4'/>
    <var-decl name='xtopo_get_flush_in_XTOPO_0_4' type-id='fd24ce5a' mangled-name='xtopo_get_flush_in_XTOPO_0_4' visibility='default' elf-symbol-id='xtopo_get_flush_in_XTOPO_0_4'/>
    <var-decl name='xtopo_get_gpu_in_XTOPO_0_4' type-id='2d51698d' mangled-name='xtopo_get_gpu_in_XTOPO_0_4' visibility='default' elf-symbol-id='xtopo_get_gpu_in_XTOPO_0_4'/>
    <var-decl name='xtopo_get_graph_in_XTOPO_0_4' type-id='259a1461' mangled-name='xtopo_get_graph_in_XTOPO_0_4' visibility='default' elf-symbol-id='xtopo_get_graph_in_XTOPO_0_4'/>
    <var-decl name='xtopo_get_limiting_finding_in_XTOPO_0_4' type-id='5aaba692' mangled-name='xtopo_get_limiting_finding_in_XTOPO_0_4' visibility='default' elf-symbol-id='xtopo_get_limiting_finding_in_XTOPO_0_4'/>
    <var-decl name='xtopo_get_local_nic_in_XTOPO_0_4' type-id='131bc50a' mangled-name='xtopo_get_local_nic_in_XTOPO_0_4' visibility='default' elf-symbol-id='xtopo_get_local_nic_in_XTOPO_0_4'/>
    <var-decl name='xtopo_get_net_device_in_XTOPO_0_4' type-id='9f926e74' mangled-name='xtopo_get_net_device_in_XTOPO_0_4' visibility='default' elf-symbol-id='xtopo_get_net_device_in_XTOPO_0_4'/>
    <var-decl name='xtopo_get_nic_in_XTOPO_0_4' type-id='930d4436' mangled-name='xtopo_get_nic_in_XTOPO_0_4' visibility='default' elf-symbol-id='xtopo_get_nic_in_XTOPO_0_4'/>
    <var-decl name='xtopo_get_node_id_in_XTOPO_0_4' type-id='5190f79f' mangled-name='xtopo_get_node_id_in_XTOPO_0_4' visibility='default' elf-symbol-id='xtopo_get_node_id_in_XTOPO_0_4'/>
    <var-decl name='xtopo_get_parent_rank_in_XTOPO_0_4' type-id='a84390a5' mangled-name='xtopo_get_parent_rank_in_XTOPO_0_4' visibility='default' elf-symbol-id='xtopo_get_parent_rank_in_XTOPO_0_4'/>
    <var-decl name='xtopo_get_pxn_in_XTOPO_0_4' type-id='fa11c6e6' mangled-name='xtopo_get_pxn_in_XTOPO_0_4' visibility='default' elf-symbol-id='xtopo_get_pxn_in_XTOPO_0_4'/>
    <var-decl name='xtopo_get_rank_in_XTOPO_0_4' type-id='e3ab0b74' mangled-name='xtopo_get_rank_in_XTOPO_0_4' visibility='default' elf-symbol-id='xtopo_get_rank_in_XTOPO_0_4'/>
    <var-decl name='xtopo_get_rccl_graph_in_XTOPO_0_4' type-id='52046186' mangled-name='xtopo_get_rccl_graph_in_XTOPO_0_4' visibility='default' elf-symbol-id='xtopo_get_rccl_graph_in_XTOPO_0_4'/>
    <var-decl name='xtopo_get_ring_in_XTOPO_0_4' type-id='36bb894c' mangled-name='xtopo_get_ring_in_XTOPO_0_4' visibility='default' elf-symbol-id='xtopo_get_ring_in_XTOPO_0_4'/>
    <var-decl name='xtopo_get_round_in_XTOPO_0_4' type-id='62a9d49b' mangled-name='xtopo_get_round_in_XTOPO_0_4' visibility='default' elf-symbol-id='xtopo_get_round_in_XTOPO_0_4'/>
    <var-decl name='xtopo_get_route_in_XTOPO_0_4' type-id='2b5a89ba' mangled-name='xtopo_get_route_in_XTOPO_0_4' visibility='default' elf-symbol-id='xtopo_get_route_in_XTOPO_0_4'/>
    <var-decl name='xtopo_get_seat_in_XTOPO_0_4' type-id='c393c635' mangled-name='xtopo_get_seat_in_XTOPO_0_4' visibility='default' elf-symbol-id='xtopo_get_seat_in_XTOPO_0_4'/>
    <var-decl name='xtopo_get_summary_in_XTOPO_0_4' type-id='b6d3ea2e' mangled-name='xtopo_get_summary_in_XTOPO_0_4' visibility='default' elf-symbol-id='xtopo_get_summary_in_XTOPO_0_4'/>
    <var-decl name='xtopo_get_whereabouts_in_XTOPO_0_4' type-id='6a1cb3fc' mangled-name='xtopo_get_whereabouts_in_XTOPO_0_4' visibility='default' elf-symbol-id='xtopo_get_whereabouts_in_XTOPO_0_4'/>
    <var-decl name='xtopo_last_error_in_XTOPO_0_4' type-id='e5f872ed' mangled-name='xtopo_last_error_in_XTOPO_0_4' visibility='default' elf-symbol-id='xtopo_last_error_in_XTOPO_0_4'/>
    <var-decl name='xtopo_path_from_nic_in_XTOPO_0_4' type-id='d9d823b7' mangled-name='xtopo_path_from_nic_in_XTOPO_0_4' visibility='default' elf-symbol-id='xtopo_path_from_nic_in_XTOPO_0_4'/>
    <var-decl name='xtopo_path_to_nic_in_XTOPO_0_4' type-id='d9d823b7' mangled-name='xtopo_path_to_nic_in_XTOPO_0_4' visibility='default' elf-symbol-id='xtopo_path_to_nic_in_XTOPO_0_4'/>
    <var-decl name='xtopo_path_to_rank_in_XTOPO_0_4' type-id='d9d823b7' mangled-name='xtopo_path_to_rank_in_XTOPO_0_4' visibility='default' elf-symbol-id='xtopo_path_to_rank_in_XTOPO_0_4'/>
    <var-decl name='xtopo_pick_in_XTOPO_0_4' type-id='3d1fc006' mangled-name='xtopo_pick_in_XTOPO_0_4' visibility='default' elf-symbol-id='xtopo_pick_in_XTOPO_0_4'/>
    <var-decl name='xtopo_place_in_XTOPO_0_4' type-id='18ff9c35' mangled-name='xtopo_place_in_XTOPO_0_4' visibility='default' elf-symbol-id='xtopo_place_in_XTOPO_0_4'/>
    <var-decl name='xtopo_predict_in_XTOPO_0_4' type-id='f179a043' mangled-name='xtopo_predict_in_XTOPO_0_4' visibility='default' elf-symbol-id='xtopo_predict_in_XTOPO_0_4'/>
    <var-decl name='xtopo_split_in_XTOPO_0_4' type-id='deebee1b' mangled-name='xtopo_split_in_XTOPO_0_4' visibility='default' elf-symbol-id='xtopo_split_in_XTOPO_0_4'/>
    <var-decl name='xtopo_split_by_colour_in_XTOPO_0_4' type-id='f23d4ced' mangled-name='xtopo_split_by_colour_in_XTOPO_0_4' visibility='default' elf-symbol-id='xtopo_split_by_colour_in_XTOPO_0_4'/>
    <var-decl name='xtopo_time_flows_in_XTOPO_0_4' type-id='a333a159' mangled-name='xtopo_time_flows_in_XTOPO_0_4' visibility='default' elf-symbol-id='xtopo_time_flows_in_XTOPO_0_4'/>
    <var-decl name='xtopo_version_in_XTOPO_0_4' type-id='e5f872ed' mangled-name='xtopo_version_in_XTOPO_0_4' visibility='default' elf-symbol-id='xtopo_version_in_XTOPO_0_4'/>
    <function-type size-in-bits='64' id='403dbc71'>
      <return type-id='80f4b756'/>
    </function-type>
    <function-type size-in-bits='64' id='e9d30b93'>
      <parameter type-id='82e37317'/>
      <return type-id='80f4b756'/>
    </function-type>
    <function-type size-in-bits='64' id='7e683b15'>
      <parameter type-id='650fa111'/>
      <parameter type-id='080aebd5'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='7408d286'/>
      <return type-id='4609804c'/>
    </function-type>
    <function-type size-in-bits='64' id='1fd6f5b9'>
      <parameter type-id='650fa111'/>
      <parameter type-id='e5181e9a'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='e4a47f50'/>
      <return type-id='4609804c'/>
    </function-type>
    <function-type size-in-bits='64' id='0cd70f87'>
      <parameter type-id='650fa111'/>
      <parameter type-id='e5181e9a'/>
      <parameter type-id='e4a47f50'/>
      <return type-id='4609804c'/>
    </function-type>
    <function-type size-in-bits='64' id='b997b85d'>
      <parameter type-id='650fa111'/>
      <parameter type-id='e01b35c2'/>
      <parameter type-id='9255f48e'/>
      <return type-id='4609804c'/>
    </function-type>
    <function-type size-in-bits='64' id='ae730bcc'>
      <parameter type-id='650fa111'/>
      <parameter type-id='e01b35c2'/>
      <parameter type-id='5755b063'/>
      <parameter type-id='7292109c'/>
      <parameter type-id='cb785ebf'/>
      <parameter type-id='95e97e5e'/>
      <return type-id='4609804c'/>
    </function-type>
    <function-type size-in-bits='64' id='8633a887'>
      <parameter type-id='650fa111'/>
      <parameter type-id='45edd2c5'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='e01b35c2'/>
      <parameter type-id='b22adb4e'/>
      <parameter type-id='24757909'/>
      <return type-id='4609804c'/>
    </function-type>
    <function-type size-in-bits='64' id='358a16ba'>
      <parameter type-id='650fa111'/>
      <parameter type-id='7292109c'/>
      <return type-id='4609804c'/>
    </function-type>
    <function-type size-in-bits='64' id='ca0be8a1'>
      <parameter type-id='650fa111'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='7292109c'/>
      <return type-id='4609804c'/>
    </function-type>
    <function-type size-in-bits='64' id='4af92de2'>
      <parameter type-id='650fa111'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='7292109c'/>
      <parameter type-id='95e97e5e'/>
      <return type-id='4609804c'/>
    </function-type>
    <function-type size-in-bits='64' id='85d08f79'>
      <parameter type-id='650fa111'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='7292109c'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='7292109c'/>
      <return type-id='4609804c'/>
    </function-type>
    <function-type size-in-bits='64' id='467f5f18'>
      <parameter type-id='650fa111'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='7292109c'/>
      <return type-id='4609804c'/>
    </function-type>
    <function-type size-in-bits='64' id='2c8a915f'>
      <parameter type-id='650fa111'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='7292109c'/>
      <parameter type-id='7292109c'/>
      <return type-id='4609804c'/>
    </function-type>
    <function-type size-in-bits='64' id='e3a826a8'>
      <parameter type-id='650fa111'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='725ebdf1'/>
      <return type-id='4609804c'/>
    </function-type>
    <function-type size-in-bits='64' id='79a1dcc0'>
      <parameter type-id='650fa111'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='a5741608'/>
      <return type-id='4609804c'/>
    </function-type>
    <function-type size-in-bits='64' id='c8b4f672'>
      <parameter type-id='650fa111'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='44f6b858'/>
      <return type-id='4609804c'/>
    </function-type>
    <function-type size-in-bits='64' id='49d415a4'>
      <parameter type-id='650fa111'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='0943be60'/>
      <return type-id='4609804c'/>
    </function-type>
    <function-type size-in-bits='64' id='d66deffb'>
      <parameter type-id='650fa111'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='86509263'/>
      <return type-id='4609804c'/>
    </function-type>
    <function-type size-in-bits='64' id='03af2a94'>
      <parameter type-id='650fa111'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='5cbcf0ec'/>
      <return type-id='4609804c'/>
    </function-type>
    <function-type size-in-bits='64' id='db41ac79'>
      <parameter type-id='650fa111'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='a98ad0a5'/>
      <return type-id='4609804c'/>
    </function-type>
    <function-type size-in-bits='64' id='4a4240f3'>
      <parameter type-id='650fa111'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='5d6479ae'/>
      <return type-id='4609804c'/>
    </function-type>
    <function-type size-in-bits='64' id='e125243d'>
      <parameter type-id='650fa111'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='a088f014'/>
      <return type-id='4609804c'/>
    </function-type>
    <function-type size-in-bits='64' id='8c599be0'>
      <parameter type-id='650fa111'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='558a17eb'/>
      <return type-id='4609804c'/>
    </function-type>
    <function-type size-in-bits='64' id='f0d37829'>
      <parameter type-id='650fa111'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='9d30bbd8'/>
      <return type-id='4609804c'/>
    </function-type>
    <function-type size-in-bits='64' id='894abbc2'>
      <parameter type-id='650fa111'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='cc078cbd'/>
      <return type-id='4609804c'/>
    </function-type>
    <function-type size-in-bits='64' id='6622505b'>
      <parameter type-id='650fa111'/>
      <parameter type-id='86bb57a7'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='4609804c'/>
    </function-type>
    <function-type size-in-bits='64' id='49f060bc'>
      <parameter type-id='650fa111'/>
      <parameter type-id='f61c968a'/>
      <return type-id='4609804c'/>
    </function-type>
    <function-type size-in-bits='64' id='de9fe574'>
      <parameter type-id='e5181e9a'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='590bee75'/>
      <parameter type-id='e4a47f50'/>
      <return type-id='4609804c'/>
    </function-type>
    <function-type size-in-bits='64' id='28364011'>
      <parameter type-id='590bee75'/>
      <parameter type-id='3fcc71d9'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='f09d563a'/>
      <return type-id='4609804c'/>
    </function-type>
    <function-type size-in-bits='64' id='af93ad4c'>
      <parameter type-id='590bee75'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='7292109c'/>
      <parameter type-id='0b97cf67'/>
      <return type-id='4609804c'/>
    </function-type>
    <function-type size-in-bits='64' id='26f00eb4'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='6d60f45d'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='e68060fb'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='7d54d4c4'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='6a15be77'>
      <parameter type-id='462a555a'/>
      <return type-id='48b5725f'/>
    </function-type>
  </abi-instr>
</abi-corpus>
