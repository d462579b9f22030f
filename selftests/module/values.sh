#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Every raw fetch and type gives the right value, by every mechanism.
# shellcheck shell=dash disable=SC2016,SC2119,SC2154,SC2317
. "$(dirname "$0")/common.sh"

# fx_use(&fx_first, -7). The offsets are those in target/fx.h.
memory_rows() {
	check_values "$1" "$2" 'use &item -7' <<'END'
a=R1 b=R2:s32 => a=<fx_item> b=-7
a=R2:u8 b=R2:s8 c=R2:x16 d=R2:u32 => a=249 b=-7 c=0xfff9 d=4294967289
a=+0(R1):u8 b=+0(R1):s8 c=+0(R1):x8 d=+1(R1):char => a=254 b=-2 c=0xfe d='A'
a=+2(R1):s16 b=+2(R1):u16 c=+4(R1):s32 d=+4(R1):x32 => a=-300 b=65236 c=-70000 d=0xfffeee90
a=+8(R1):s64 b=+8(R1):u64 c=+8(R1):x64 => a=-5000000000 b=18446744068709551616 c=0xfffffffed5fa0e00
a=+17(R1):x16 b=+15(R1):x32 => a=0x3456 b=0x345678ff
a=+4(+96(R1)):s32 b=-4(&+8(R1)):s32 => a=22 b=-70000
a=+56(R1):string b=+0(+88(R1)):string c=+0(+88(+96(R1))):string => a="eth0" b="first" c="second"
a=+16(R1):b4@4/32 b=+16(R1):b32@0/32 c=+0(R1):b1@7/8 d=+8(R1):b8@32/64 => a=7 b=305419896 c=1 d=254
a=+68(R1):s16[4] b=+80(R1):x8[2] c=+56(R1):char[3] => a={1,-2,3,-4} b={0xde,0xad} c={'e','t','h'}
a=+112(R1):string[2] => a={"rx","tx"}
a=+0(\0):u8 b=+4(R1):s32 c=+0(+96(+96(R1))):string d=+2(R1):s16 => a=(fault) b=-70000 c=(fault) d=-300
END
}

memory_rows "at entry" "p fx:fx_use"
given kprobes "inside a function" && memory_rows "inside" "p fx:fx_use+$fx_inside"

check_values "constants and addresses" "p fx:fx_use" 'use &item -7' <<'END'
a=\5:u8 b=\-2:s32 c=\0x10 d=\"two words" => a=5 b=-2 c=0x10 d="two words"
a=@<fx_global>:s32 b=$arg1 c=$arg2:s32 => a=1234 b=<fx_item> c=-7
a=$comm:string(3) b=$func:string(2) c=\"a\nb":string(2) d=$comm:string(99) => a="val" b="fx" c="a\n" d="values.sh"
if $comm:string(3) == "val" && $func:string(4) == "fx_u" => recorded
$arg2:s32 x=\1:u8 $func => arg1=-7 x=1 arg3="fx_use"
END

check_values "types" "p fx:fx_use" 'use &item -7' <<'END'
a=+64(R1):s32:errno b=R2:s32:errno c=\0:errno d=\5:errno e=\-5000:errno => a=-ENODEV b=-E2BIG c=0 d=5 e=-5000
a=\-517:errno b=R2:errno => a=-EPROBE_DEFER b=-E2BIG
a=+20(R1):be16 b=+28(R1):be32 c=+48(R1):be64 => a=8080 b=3221226004 c=72623859790382856
a=+28(R1):ipv4 b=+32(R1):ipv6 c=+22(R1):mac => a=192.0.2.20 b=2001:db8::1 c=02:00:5e:10:ab:cd
a=+80(R1):hex[4] n=+76(R1):u32 b=+80(R1):hex[n] => a=deadbeef n=3 b=deadbe
n=\0:u8 a=+80(R1):hex[n] m=R2:s32 b=+80(R1):hex[m] z=\1:u8 => n=0 a= m=-7 b=(fault) z=1
n=+0(\0):u32 a=+80(R1):hex[n] => n=(fault) a=(fault)
a=\0:mac b=\0:ipv6 c=\0:hex[2] d=+0(\0):u8[2] e=\0:dev => a=(fault) b=(fault) c=(fault) d=(fault) e=(fault)
a=R1:ptr b=\-2:ptr c=\0:ptr => a=<fx_item> b=-ENOENT c=0x0
a=+2(R1):sb5@0/16 b=+16(R1):sb4@4/32 c=+8(R1):sb64@0/64 => a=-12 b=7 c=-5000000000
a=+128(R1):enum(s32,IDLE=0,BUSY=1) b=+128(+96(R1)):enum(s32,A=0,B=-1) c=R2:enum(s32,A=0) => a=BUSY b=B c=-7
a=+56(+96(R1)):string(8) b=+56(R1):string(8) c=+56(R1):string(2) => a="fullname" b="eth0" c="et"
END

check_values "objects" "p fx:fx_objects" objects <<'END'
a=$arg1:dev b=$arg2:%pD c=$arg3:%pd => a="fx0" b="fx" c="fx"
END

check_values "expressions" "p fx:fx_use" 'use &item 3' <<'END'
a=+74(R1 - R2:u32 * 2):s16 b=(R2:s32 - 8):s32 c=+2(R1):s16:x32 => a=1 b=-5 c=0xfffffed4
a=(+8(R1):u32:u64 | +12(R1):u32:u64 << 32):s64 => a=-5000000000
a=(+8(R1):s64 / 7):s64 b=(+8(R1):s64 % 7):s64 c=(+8(R1):s64 >> 33):s64 => a=-714285714 b=-2 c=-1
a=(R2:s32 > 2 ? +4(R1):s32 : +0(\0):s32):s32 => a=-70000
a=(&+16(R1) - R1):u32 b=(R1 + 56):string => a=16 b="eth0"
a=$optimized_out:s32 b=($optimized_out:s32 + 1):s32 c=+0($optimized_out):string => a=<optimized out> b=<optimized out> c=<optimized out>
s={a=R2:s32,b={+0(R1):u8,+1(R1):u8}} => s={a=3, b={254,65}}
s={a=+0(\0):u8,b=$optimized_out:u8,c=+56(R1):string} => s={a=(fault), b=<optimized out>, c="eth0"}
a=(+0(\0):s32 + 1):s32 b=(1 / (R2:s32 - 3)):s32 => a=(fault) b=(fault)
a=((\1:s64 << 63) / (2 - R2:s32)):x64 => a=0x8000000000000000
END

check_values "arguments past the registers" "p fx:fx_args" 'args 1 2 3 4 5 6 7 8' <<'END'
$arg1:u8 $arg2:u8 $arg3:u8 $arg4:u8 => arg1=1 arg2=2 arg3=3 arg4=4
a=$arg5:u8 b=$arg6:u8 c=$arg7:u8 d=$arg8:u8 => a=5 b=6 c=7 d=8
a=($stack1 == +0($stack + <fx_word_bits> / 8)):u8 => a=1
END

given data_symbols "data symbols" && check_values symbols "p fx:fx_a" 'a 0' <<'END'
a=@fx_global:s32 b=@fx:fx_table+4:s32 c=@fx_banner:string => a=1234 b=-20 c="known values"
a=@fx:fx_table+0:s32[4] b=&@fx_global c=-4(&@fx_table+8):s32 => a={10,-20,30,-40} b=<fx_global> c=-20
a=(@fx:fx_port#1+0:s32 + @fx:fx_port#2+0:s32):s32 => a=30
END

check_values "text" "p fx:fx_text" 'text "a\x20\"b\\\n\x1b[2J\xff" ""' <<'END'
a=+0(R1):string b=+0(R2):string => a="a \"b\\\n\x1b[2J\xff" b=""
a=+5(R1):char b=+6(R1):char => a='\n' b='\x1b'
END

check_values "at the edge of a page" "p fx:fx_text" 'text &edge &endless' <<'END'
a=+0(R1):string b=+0(R2):string => a="edge" b=(fault)
a=+1(R1):x32 b=+2(R1):x32 c=+4(R1):u8 d=+5(R1):u8 => a=0x656764 b=(fault) c=0 d=(fault)
a=+0(R2):string(4) b=+0(R2):hex[4] c=+0(R2):hex[5] => a="xxxx" b=78787878 c=(fault)
END

check_values "device memory" "p fx:fx_text" 'text &iomem &page' <<'END'
a=+0(R1):u32 b=+0(R1):string c=+0(R1):hex[4] d=+0(+0(R1)):u8 => a=(fault) b=(fault) c=(fault) d=(fault)
a=R1:dev b=R1:%pd c=+0(R1):u8[2] d=@<fx_iomem>:u32 => a=(fault) b=(fault) c=(fault) d=(fault)
a=+u0(R1):u32 b=+0(R1):ustring c=+0(R2):u32 => a=(fault) b=(fault) c=0
a=\1:u8 if +0(R1):u32 != 5 => nothing
END

add 'p:long fx:fx_text s=+0($arg1):string after=\7:u8'
fx 'text &long'
take
check_glob "text that is cut short says so" 'long s="xxxx*"... after=7' "$got"

add 'p:user fx:fx_name s=+0($arg1):ustring t=+0($arg1):string b=+u1($arg1):u8'
$FXDO names eth7 '' @untouched @edge @endless
take
check_glob "user text is right, or visibly a fault" \
	'user s="eth7" t="eth7" b=116; user s="" t="" b=*; user s=(fault) t=(fault) b=(fault); user s="edge" t="edge" b=100; user s=(fault) t=(fault) b=120' \
	"$got"

add "p:symbol fx:fx_use a=+104($R1):symbol b=+104($R1):symstr"
fx 'use &item'
take
# A pointer to a Thumb function is odd.
check_glob "addresses print as symbols" 'symbol a=fx_b+0x[01]/0x* b="fx_b+0x[01]/0x*"' "$got"

add 'p:who fx:fx_a comm=$comm pid=$pid tid=$tid'
$FXDO thread 'a 1' >"$TMP/ids"
read -r pid tid <"$TMP/ids"
check_records '$pid is the process and $tid the thread' "who comm=\"fxdo\" pid=$pid tid=$tid"

last=$((fx_cpus - 1))
add "p:where fx:fx_b cpu=\$cpu mine=this_cpu_read(\\$fx_percpu):s32"
check_records '$cpu and per-CPU data follow the CPU' \
	"where cpu=0 mine=100; where cpu=$last mine=$((100 + last))" 'cpu 0 b' "cpu $last b"

start_afresh
add 'p:entry fx:fx_use c=$context'
check_records '$context at entry' 'entry c=task; entry c=softirq; entry c=irq' \
	use 'softirq use' 'irq use'
if given kprobes '$context at a trap'; then
	add -:entry "p:inside fx:fx_use+$fx_inside c=\$context"
	check_records '$context at a trap' 'inside c=task; inside c=softirq; inside c=irq' \
		use 'softirq use' 'irq use'
fi

add 'p:called fx:fx_a f=$func c=$caller'
fx 'outer 1'
take
check_glob '$func and $caller are symbols' 'called f="fx_a" c="fx_middle+0x*/0x*"' "$got"

args='' wanted=wide n=0
while [ $((n += 1)) -le 128 ]; do
	args="$args a$n=(\$arg1+$n):u32" wanted="$wanted a$n=$((1000 + n))"
done
add "p:wide fx:fx_b$args"
check_records "an event holds 128 values" "$wanted" 'b 1000'

finish
