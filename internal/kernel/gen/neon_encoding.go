package main

import (
	"fmt"
	"strings"
)

// A neonOp is an instruction on the registers <d>, <n> and <m>. If Go's assembler lacks it,
// it has the bits of its encoding with all registers 0, and its text is in Arm's syntax.
type neonOp struct {
	text string
	bits uint32
}

var (
	vFADD     = neonOp{"fadd v<d>.2d, v<n>.2d, v<m>.2d", 0x4e60d400}
	vFSUB     = neonOp{"fsub v<d>.2d, v<n>.2d, v<m>.2d", 0x4ee0d400}
	vFMUL     = neonOp{"fmul v<d>.2d, v<n>.2d, v<m>.2d", 0x6e60dc00}
	vFDIV     = neonOp{"fdiv v<d>.2d, v<n>.2d, v<m>.2d", 0x6e60fc00}
	vFMULLane = neonOp{"fmul v<d>.2d, v<n>.2d, v<m>.d[0]", 0x4fc09000}
	vFMLALane = neonOp{"fmla v<d>.2d, v<n>.2d, v<m>.d[0]", 0x4fc01000}
	vFCMEQ    = neonOp{"fcmeq v<d>.2d, v<n>.2d, v<m>.2d", 0x4e60e400}
	vFCMGE    = neonOp{"fcmge v<d>.2d, v<n>.2d, v<m>.2d", 0x6e60e400}
	vFCMGT    = neonOp{"fcmgt v<d>.2d, v<n>.2d, v<m>.2d", 0x6ee0e400}
	vBIC      = neonOp{"bic v<d>.16b, v<n>.16b, v<m>.16b", 0x4e601c00}
	vMVN      = neonOp{"mvn v<d>.16b, v<n>.16b", 0x6e205800}
	vFCVTZS   = neonOp{"fcvtzs v<d>.2d, v<n>.2d", 0x4ee1b800}
	vSCVTF    = neonOp{"scvtf v<d>.2d, v<n>.2d", 0x4e61d800}
	vSQXTN    = neonOp{"sqxtn v<d>.2s, v<n>.2d", 0x0ea14800}
	vSXTL     = neonOp{"sxtl v<d>.2d, v<n>.2s", 0x0f20a400}
	vLDR      = neonOp{"ldr q<d>, [x<n>, x<m>]", 0x3ce06800}

	vFMLA = neonOp{text: "VFMLA V<m>.D2, V<n>.D2, V<d>.D2"}
	vFMLS = neonOp{text: "VFMLS V<m>.D2, V<n>.D2, V<d>.D2"}
	vZIP1 = neonOp{text: "VZIP1 V<m>.D2, V<n>.D2, V<d>.D2"}
	vZIP2 = neonOp{text: "VZIP2 V<m>.D2, V<n>.D2, V<d>.D2"}
	vAND  = neonOp{text: "VAND V<m>.B16, V<n>.B16, V<d>.B16"}
	vORR  = neonOp{text: "VORR V<m>.B16, V<n>.B16, V<d>.B16"}
	vEOR  = neonOp{text: "VEOR V<m>.B16, V<n>.B16, V<d>.B16"}
	vBSL  = neonOp{text: "VBSL V<m>.B16, V<n>.B16, V<d>.B16"} // d = d ? n : m
	vBIT  = neonOp{text: "VBIT V<m>.B16, V<n>.B16, V<d>.B16"} // d = m ? n : d
	vBIF  = neonOp{text: "VBIF V<m>.B16, V<n>.B16, V<d>.B16"} // d = m ? d : n
)

// op emits an instruction. m is 0 for one that has none.
func (t *translator) op(op neonOp, d, n, m int) {
	text := strings.NewReplacer("<d>", fmt.Sprint(d), "<n>", fmt.Sprint(n), "<m>", fmt.Sprint(m)).Replace(op.text)
	if op.bits == 0 {
		t.line("%s", text)
		return
	}
	t.line("WORD $0x%08x // %s", op.bits|uint32(m<<16|n<<5|d), text)
}
