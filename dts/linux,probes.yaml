# SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause)
%YAML 1.2
---
$id: http://devicetree.org/schemas/linux,probes.yaml#
$schema: http://devicetree.org/meta-schemas/core.yaml#

title: Probes from boot, and their flight recorder

maintainers:
  - The probes project <probes@example.invalid>

description:
  Makes the probes module load, arm a list of probes as it does, and keep the
  last records in memory that survives a warm reboot. The node must be a child
  of the root or of a simple-bus for the module to load by itself.

properties:
  compatible:
    const: linux,probes

  probes:
    $ref: /schemas/types.yaml#/definitions/non-unique-string-array
    description:
      Lines as they would be written to /proc/probes. One that is refused is
      reported in the kernel's log, and the others are armed.

  memory-region:
    maxItems: 1
    description:
      The flight recorder's memory, from 64 KB to 256 MB in whole pages. It is
      a child of /reserved-memory with a fixed reg and no-map, where the
      firmware writes nothing during a warm reboot.

required:
  - compatible

additionalProperties: false

examples:
  - |
    probes {
        compatible = "linux,probes";
        memory-region = <&flight_recorder>;
        probes = "really_probe%return dev:dev $retval:errno if $retval != 0",
                 "p:opened do_sys_openat2 name=+0($arg2):ustring";
    };
...
