//go:build !purego

#include "textflag.h"

// Twelve independent sums cover the latency of two units. The factors are not zeros, which would draw
// less power, and so allow a faster clock, than real work does.
#define FOUR(x, a, b, c, d) \
	VFMADD231PD x, x, a; \
	VFMADD231PD x, x, b; \
	VFMADD231PD x, x, c; \
	VFMADD231PD x, x, d

DATA factor<>(SB)/8, $0.7390851332151607
GLOBL factor<>(SB), RODATA|NOPTR, $8

// func multiplyAddAVX512(rounds int)
TEXT ·multiplyAddAVX512(SB), NOSPLIT, $0-8
	MOVQ rounds+0(FP), CX
	VZEROALL
	VBROADCASTSD factor<>(SB), Z12

round:
	FOUR(Z12, Z0, Z1, Z2, Z3)
	FOUR(Z12, Z4, Z5, Z6, Z7)
	FOUR(Z12, Z8, Z9, Z10, Z11)
	DECQ CX
	JNZ  round
	VZEROUPPER
	RET

// func multiplyAddAVX2(rounds int)
TEXT ·multiplyAddAVX2(SB), NOSPLIT, $0-8
	MOVQ rounds+0(FP), CX
	VZEROALL
	VBROADCASTSD factor<>(SB), Y12

round:
	FOUR(Y12, Y0, Y1, Y2, Y3)
	FOUR(Y12, Y4, Y5, Y6, Y7)
	FOUR(Y12, Y8, Y9, Y10, Y11)
	DECQ CX
	JNZ  round
	VZEROUPPER
	RET
