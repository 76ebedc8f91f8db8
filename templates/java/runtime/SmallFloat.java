package org.tensorflow;

/** The floating-point formats narrower than {@code float}, converted to and from {@code double}. */
enum SmallFloat {
  HALF(5, 10, 15, Specials.IEEE),
  BFLOAT16(8, 7, 127, Specials.IEEE),
  FLOAT8_E5M2(5, 2, 15, Specials.IEEE),
  FLOAT8_E4M3FN(4, 3, 7, Specials.LAST_IS_NAN),
  FLOAT8_E4M3FNUZ(4, 3, 8, Specials.NEGATIVE_ZERO_IS_NAN),
  FLOAT8_E4M3B11FNUZ(4, 3, 11, Specials.NEGATIVE_ZERO_IS_NAN),
  FLOAT8_E5M2FNUZ(5, 2, 16, Specials.NEGATIVE_ZERO_IS_NAN),
  FLOAT4_E2M1FN(2, 1, 1, Specials.NONE);

  private enum Specials { IEEE, LAST_IS_NAN, NEGATIVE_ZERO_IS_NAN, NONE }

  private final int fractionBits;
  private final int bias;
  private final Specials specials;
  private final int sign;
  /** The bits of the largest finite value. */
  private final int largest;

  SmallFloat(int exponentBits, int fractionBits, int bias, Specials specials) {
    this.fractionBits = fractionBits;
    this.bias = bias;
    this.specials = specials;
    sign = 1 << (exponentBits + fractionBits);
    largest = sign - 1 - (specials == Specials.IEEE ? 1 << fractionBits : specials == Specials.LAST_IS_NAN ? 1 : 0);
  }

  double decode(int bits) {
    int magnitude = bits & (sign - 1);
    boolean negative = (bits & sign) != 0;
    double value;
    if (magnitude > largest) {
      value = specials == Specials.IEEE && magnitude == largest + 1 ? Double.POSITIVE_INFINITY : Double.NaN;
    } else if (negative && magnitude == 0 && specials == Specials.NEGATIVE_ZERO_IS_NAN) {
      value = Double.NaN;
    } else {
      int exponent = Math.max(magnitude >> fractionBits, 1);
      value = Math.scalb((double) (magnitude - ((exponent - 1) << fractionBits)), exponent - bias - fractionBits);
    }
    return negative ? -value : value;
  }

  /** Rounds to nearest, ties to even. What is too large becomes infinity, or else NaN, or else the largest value. */
  int encode(double value) {
    if (Double.isNaN(value)) {
      return nan();
    }
    int signBit = Math.copySign(1.0, value) < 0 ? sign : 0;
    int exponent = Math.max(Math.getExponent(value), 1 - bias);
    double magnitude = ((exponent + bias - 1) << fractionBits)
        + Math.rint(Math.scalb(Math.abs(value), fractionBits - exponent));
    if (magnitude > largest) {
      return signBit | (specials == Specials.IEEE ? largest + 1 : specials == Specials.NONE ? largest : nan());
    }
    return magnitude == 0 && specials == Specials.NEGATIVE_ZERO_IS_NAN ? 0 : signBit | (int) magnitude;
  }

  private int nan() {
    return switch (specials) {
      case IEEE -> largest + 1 + (1 << (fractionBits - 1));
      case LAST_IS_NAN -> largest + 1;
      case NEGATIVE_ZERO_IS_NAN -> sign;
      case NONE -> throw new IllegalArgumentException(this + " has no NaN");
    };
  }
}
