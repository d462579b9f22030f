# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash disable=SC2016,SC2034,SC2154
# One function for each row of "goals": the same job, as each tool writes it.

FLAGS="+$f_flags($file):u32"
INODE="+$f_inode($file)"
THREE="count=$count:u64 flags=$FLAGS ino=+$i_ino($INODE):u64"
FILE='((struct file *)arg0)'

# both_bpftrace BODY: at vfs_write's entry, with the arguments by their names.
both_bpftrace() {
	bpftrace kprobe "kprobe:vfs_write $(echo "$1" |
		sed "s/args.file/$FILE/g; s/args.buf/arg1/g; s/args.count/arg2/g; s/args.pos/arg3/g")"
	bpftrace fentry "fentry:vfs_write $1"
}

row_ftrace() {
	floor ftrace
}

row_kprobe() {
	floor kprobe
}

row_optprobe() {
	floor kprobe "offset=$(probectl -D "$LINE" | sed -n 's/^p.* vfs_write+\([0-9]*\).*/\1/p')"
}

row_kretprobe() {
	floor kretprobe
}

row_fprobe() {
	floor fprobe
}

row_exit() {
	floor kprobe "offset=$RETURN_OFFSET"
}

row_direct() {
	floor direct
}

row_uprobe() {
	start_row call
	floor uprobe program=/tmp/load "offset=$(/tmp/load offset)"
}

row_record() {
	probes "p:bench vfs_write $THREE"
	events "p:bench vfs_write $THREE"
	both_bpftrace '{ printf("hit %lu %u %lu\n", args.count, args.file->f_flags,
		args.file->f_inode->i_ino); }'
}

row_source() {
	probes 'bench=vfs_write count file->f_flags file->f_inode->i_ino'
}

row_string() {
	probes "p:bench vfs_write text=+0($buf):ustring"
	events "p:bench vfs_write text=+0($buf):ustring"
	both_bpftrace '{ printf("hit %s\n", str(uptr(args.buf))); }'
}

row_reject() {
	passing=1
	probes "p:bench vfs_write count=$count:u64 if count == 12345"
	events "p:bench vfs_write count=$count:u64" 'count == 12345'
	both_bpftrace '/args.count == 12345/ { printf("hit %lu\n", args.count); }'
	ply 'kprobe:vfs_write /arg2 == 12345/ { printf("hit %v\n", arg2); }'
}

row_count() {
	probes 'p:bench vfs_write do count'
	events 'p:bench vfs_write' '' 'hist:keys=common_type'
	both_bpftrace '{ @hits = count(); }'
	ply 'kprobe:vfs_write { @hits[0] = count(); }'
}

row_hist() {
	probes "p:bench vfs_write do hist($count:u64)"
	events "p:bench vfs_write count=$count:u64" '' 'hist:keys=count.log2'
	both_bpftrace '{ @sizes = hist(args.count); }'
	ply 'kprobe:vfs_write { @sizes[0] = quantize(arg2); }'
}

row_return() {
	probes 'r:bench vfs_write ret=$retval:s64'
	events 'r:bench vfs_write ret=$retval:s64'
	bpftrace kprobe 'kretprobe:vfs_write { printf("hit %ld\n", retval); }'
	bpftrace fentry 'fexit:vfs_write { printf("hit %ld\n", retval); }'
}

row_duration() {
	local enter='vfs_write { @start[tid] = nsecs; }'
	local leave='vfs_write /@start[tid]/ { @ns = hist(nsecs - @start[tid]); delete(@start, tid); }'

	probes 'r:bench vfs_write do hist($duration)'
	bpftrace kprobe "kprobe:$enter kretprobe:$leave"
	bpftrace fentry "fentry:$enter fexit:$leave"
}

row_line() {
	local spec="bench=$LINE count file->f_flags file->f_inode->i_ino"

	probes "$spec"
	events "$(probectl -D "$spec" | sed -n 's|^p:probe/|p:|p')"
}

row_user() {
	local spec

	start_row call
	spec="p:bench /tmp/load:$(/tmp/load offset) size=$file"
	probes "$spec"
	events "$spec"
	bpftrace kprobe 'uprobe:/tmp/load:user_target { printf("hit %lu\n", arg0); }'
}

row_eight() {
	local eight="$THREE buf=$buf pos=$pos mode=+$f_mode($file):u32"

	eight="$eight type=+$i_mode($INODE):u16 sb=+$i_sb($INODE)"
	probes "p:bench vfs_write $eight"
	events "p:bench vfs_write $eight"
	both_bpftrace '{ $file = args.file; $inode = $file->f_inode;
		printf("hit %lu %u %lu %p %p %u %u %p\n", args.count, $file->f_flags, $inode->i_ino,
		args.buf, args.pos, $file->f_mode, $inode->i_mode, $inode->i_sb); }'
}

row_strings() {
	local two="text=+0($buf):ustring fs=+$s_id(+$i_sb($INODE)):string"

	probes "p:bench vfs_write $two"
	events "p:bench vfs_write $two"
	both_bpftrace '{ printf("hit %s %s\n", str(uptr(args.buf)), args.file->f_inode->i_sb->s_id); }'
}

row_compound() {
	local values="count=$count:u64 flags=$FLAGS"
	local condition='count > 8 && count < 99999 && (flags & 1 || count == 1)'

	probes "p:bench vfs_write $values if $condition"
	events "p:bench vfs_write $values" "$condition"
	both_bpftrace '/args.count > 8 && args.count < 99999 &&
		(args.file->f_flags & 1 || args.count == 1)/ {
		printf("hit %lu %u\n", args.count, args.file->f_flags); }'
}

row_keyed() {
	probes "p:bench vfs_write do count(\$pid,$count:u64)"
	events "p:bench vfs_write count=$count:u64" '' 'hist:keys=common_pid,count'
	both_bpftrace '{ @hits[pid, args.count] = count(); }'
	ply 'kprobe:vfs_write { @hits[pid, arg2] = count(); }'
}

row_crowd() {
	crowd=yes
	probes "p:bench vfs_write $THREE"
}

row_recorder() {
	parameters=region=$REGION
	probes "p:bench vfs_write $THREE"
}

# drain_probes FILE text|raw
drain_probes() {
	wants probes || return 0
	load_probes
	echo 'buffer_kb 1024' >/proc/probes.d/control
	echo "p:bench vfs_write $THREE" >/proc/probes
	drain probes "/proc/probes.d/$1" "$2"
	rmmod probes
}

row_print() {
	drain_probes trace_pipe text
	wants events || return 0
	define_event "p:bench vfs_write $THREE"
	drain events "$TRACEFS/trace_pipe" text
	remove_event
}

row_drain() {
	drain_probes trace_raw raw
}

# Removing needs the adding, so this gives both rows.
row_add() {
	if wants probes; then
		load_probes
		add_crowd_to_probes
		row=add result probes "$(cat /tmp/elapsed)"
		row=remove result probes "$(/tmp/load time 'echo "-:crowd/*" >/proc/probes')"
		[ ! "$(cat /proc/probes.d/sites)" ] || error probes "left some probes"
		rmmod probes
	fi
	wants events || return 0
	list_crowd
	cd "$TRACEFS" || return
	row=add result events "$(/tmp/load time 'dd if=/tmp/crowd of=kprobe_events bs=1M status=none &&
		echo 1 >events/crowd/enable')"
	row=remove result events "$(/tmp/load time 'echo 0 >events/crowd/enable && : >kprobe_events')"
}

row_remove() {
	case " $ROWS " in
	*' add '*) ;;
	*) row_add ;;
	esac
}

# cycle_events COUNT: all at one site that is armed already, so the kernel's own work is left out.
cycle_events() {
	wants probes || return 0
	load_probes 'p:bench kernel_restart'
	seq "$1" | sed 's,.*,p:many/e& kernel_restart v=$arg1:u16 if v != &,' >/tmp/added
	seq "$1" | sed 's,^,-:many/e,' >/tmp/removed
	result probes "$(/tmp/load time 'dd if=/tmp/added of=/proc/probes bs=1M status=none &&
		cat /proc/probes /proc/probes.d/sites /proc/probes.d/stats >/tmp/listed &&
		dd if=/tmp/removed of=/proc/probes bs=1M status=none')"
	[ "$(grep -c many/e /tmp/listed)" = $(($1 * 3)) ] || error probes "did not list $1 events"
	rmmod probes
}

row_thousand() {
	cycle_events 1000
}

row_tenfold() {
	cycle_events 10000
}

row_memory() {
	local before

	wants probes || return 0
	before=$(free_memory)
	load_probes 'p:bench kernel_restart'
	result probes $((before - $(free_memory)))
	grep -q '/bench armed' /proc/probes.d/sites || error probes "armed nothing"
	rmmod probes
}

# Timers and work of the module, and turns of a blocked reader or a thread of ours.
row_wakeups() {
	wants probes || return 0
	load_probes 'p:bench kernel_restart'
	cat /proc/probes.d/trace_pipe &
	sleep 1
	echo timer_expire_entry hrtimer_expire_entry workqueue_execute_start sched_switch \
		>"$TRACEFS/set_event"
	sleep 60
	: >"$TRACEFS/set_event"
	grep -q 'next_comm=sleep' "$TRACEFS/trace" || error probes "traced nothing"
	result probes "$(grep -Ec "\[probes\]|next_comm=probes|next_pid=$! " "$TRACEFS/trace")"
	kill $! || error probes "had no reader"
	wait 2>/dev/null
	: >"$TRACEFS/trace"
	rmmod probes
}
