package org.tensorflow;

import java.lang.invoke.MethodType;
import java.util.HashMap;
import java.util.Map;
import org.tensorflow.types.BFloat16;
import org.tensorflow.types.Complex128;
import org.tensorflow.types.Complex64;
import org.tensorflow.types.Float4E2M1FN;
import org.tensorflow.types.Float8E4M3B11FNUZ;
import org.tensorflow.types.Float8E4M3FN;
import org.tensorflow.types.Float8E4M3FNUZ;
import org.tensorflow.types.Float8E5M2;
import org.tensorflow.types.Float8E5M2FNUZ;
import org.tensorflow.types.Half;
import org.tensorflow.types.Int16;
import org.tensorflow.types.Int2;
import org.tensorflow.types.Int4;
import org.tensorflow.types.Int8;
import org.tensorflow.types.QInt16;
import org.tensorflow.types.QInt32;
import org.tensorflow.types.QInt8;
import org.tensorflow.types.QUInt16;
import org.tensorflow.types.QUInt8;
import org.tensorflow.types.Resource;
import org.tensorflow.types.UInt16;
import org.tensorflow.types.UInt2;
import org.tensorflow.types.UInt32;
import org.tensorflow.types.UInt4;
import org.tensorflow.types.UInt64;
import org.tensorflow.types.UInt8;
import org.tensorflow.types.Variant;

/** The type of a tensor's elements. */
public enum DataType {
  /** TensorFlow's {@code float32}. */
  FLOAT(1, Float.class, Kind.REAL, 32),
  /** TensorFlow's {@code float64}. */
  DOUBLE(2, Double.class, Kind.REAL, 64),
  /** TensorFlow's {@code int32}. */
  INT32(3, Integer.class, Kind.SIGNED, 32),
  /** TensorFlow's {@code uint8}. */
  UINT8(4, UInt8.class, Kind.UNSIGNED, 8),
  /** TensorFlow's {@code string}. */
  STRING(7, String.class, Kind.OPAQUE, 0),
  /** TensorFlow's {@code int64}. */
  INT64(9, Long.class, Kind.SIGNED, 64),
  /** TensorFlow's {@code bool}. */
  BOOL(10, Boolean.class, Kind.BOOL, 1),
  /** TensorFlow's {@code int2}. */
  INT2(31, Int2.class, Kind.SIGNED, 2),
  /** TensorFlow's {@code int4}. */
  INT4(29, Int4.class, Kind.SIGNED, 4),
  /** TensorFlow's {@code int8}. */
  INT8(6, Int8.class, Kind.SIGNED, 8),
  /** TensorFlow's {@code int16}. */
  INT16(5, Int16.class, Kind.SIGNED, 16),
  /** TensorFlow's {@code uint2}. */
  UINT2(32, UInt2.class, Kind.UNSIGNED, 2),
  /** TensorFlow's {@code uint4}. */
  UINT4(30, UInt4.class, Kind.UNSIGNED, 4),
  /** TensorFlow's {@code uint16}. */
  UINT16(17, UInt16.class, Kind.UNSIGNED, 16),
  /** TensorFlow's {@code uint32}. */
  UINT32(22, UInt32.class, Kind.UNSIGNED, 32),
  /** TensorFlow's {@code uint64}. */
  UINT64(23, UInt64.class, Kind.UNSIGNED, 64),
  /** TensorFlow's {@code qint8}. */
  QINT8(11, QInt8.class, Kind.SIGNED, 8),
  /** TensorFlow's {@code qint16}. */
  QINT16(15, QInt16.class, Kind.SIGNED, 16),
  /** TensorFlow's {@code qint32}. */
  QINT32(13, QInt32.class, Kind.SIGNED, 32),
  /** TensorFlow's {@code quint8}. */
  QUINT8(12, QUInt8.class, Kind.UNSIGNED, 8),
  /** TensorFlow's {@code quint16}. */
  QUINT16(16, QUInt16.class, Kind.UNSIGNED, 16),
  /** TensorFlow's {@code float16}. */
  HALF(19, Half.class, Kind.REAL, 16),
  /** TensorFlow's {@code bfloat16}. */
  BFLOAT16(14, BFloat16.class, Kind.REAL, 16),
  /** TensorFlow's {@code float8_e5m2}. */
  FLOAT8_E5M2(24, Float8E5M2.class, Kind.REAL, 8),
  /** TensorFlow's {@code float8_e4m3fn}. */
  FLOAT8_E4M3FN(25, Float8E4M3FN.class, Kind.REAL, 8),
  /** TensorFlow's {@code float8_e4m3fnuz}. */
  FLOAT8_E4M3FNUZ(26, Float8E4M3FNUZ.class, Kind.REAL, 8),
  /** TensorFlow's {@code float8_e4m3b11fnuz}. */
  FLOAT8_E4M3B11FNUZ(27, Float8E4M3B11FNUZ.class, Kind.REAL, 8),
  /** TensorFlow's {@code float8_e5m2fnuz}. */
  FLOAT8_E5M2FNUZ(28, Float8E5M2FNUZ.class, Kind.REAL, 8),
  /** TensorFlow's {@code float4_e2m1fn}. */
  FLOAT4_E2M1FN(33, Float4E2M1FN.class, Kind.REAL, 4),
  /** TensorFlow's {@code complex64}. */
  COMPLEX64(8, Complex64.class, Kind.COMPLEX, 64),
  /** TensorFlow's {@code complex128}. */
  COMPLEX128(18, Complex128.class, Kind.COMPLEX, 128),
  /** TensorFlow's {@code resource}. */
  RESOURCE(20, Resource.class, Kind.OPAQUE, 0),
  /** TensorFlow's {@code variant}. */
  VARIANT(21, Variant.class, Kind.OPAQUE, 0);

  enum Kind { BOOL, SIGNED, UNSIGNED, REAL, COMPLEX, OPAQUE }

  /** What TensorFlow adds to a type's number for a reference to it. */
  static final int REFERENCE = 100;
  private static final DataType[] BY_NUMBER = new DataType[REFERENCE];
  private static final Map<Class<?>, DataType> BY_CLASS = new HashMap<>();

  static {
    for (DataType type : values()) {
      BY_NUMBER[type.number] = type;
      BY_CLASS.put(type.elementClass, type);
      // Kotlin's Float::class.java is the primitive class.
      BY_CLASS.put(MethodType.methodType(type.elementClass).unwrap().returnType(), type);
    }
  }

  final int number;
  final Kind kind;
  final int bits;
  private final Class<?> elementClass;

  DataType(int number, Class<?> elementClass, Kind kind, int bits) {
    this.number = number;
    this.elementClass = elementClass;
    this.kind = kind;
    this.bits = bits;
  }

  /**
   * {@return the type that a class such as {@code Float} or {@link UInt8} stands for}
   *
   * @param c the class of an element. A primitive class counts as its wrapper
   */
  public static DataType fromClass(Class<?> c) {
    DataType type = BY_CLASS.get(c);
    if (type == null) {
      throw new IllegalArgumentException(c.getName() + " objects cannot be used as elements in a TensorFlow Tensor");
    }
    return type;
  }

  /** {@return the class that stands for this type} */
  public Class<?> elementClass() {
    return elementClass;
  }

  /** {@return its number in TensorFlow's {@code DataType} enum} */
  public int number() {
    return number;
  }

  /** {@return the size of an element in bytes, or -1 if that varies} */
  public int byteSize() {
    return kind == Kind.OPAQUE ? -1 : Math.ceilDiv(bits, Byte.SIZE);
  }

  /** The size of one number, of which a complex element has two. */
  int partSize() {
    return kind == Kind.COMPLEX ? byteSize() / 2 : byteSize();
  }

  /** Whether an element refers to an object that only TensorFlow can read or copy. */
  boolean isHandle() {
    return this == RESOURCE || this == VARIANT;
  }

  void require(DataType expected) {
    if (this != expected) {
      throw new IllegalArgumentException("expected a tensor of " + expected + ", but it is one of " + this);
    }
  }

  /** Null if there is none. */
  static DataType find(int number) {
    return BY_NUMBER[number % REFERENCE];
  }

  static DataType fromNumber(int number) {
    DataType type = find(number);
    if (type == null) {
      throw new IllegalArgumentException("TensorFlow's data type " + number + " is newer than these bindings");
    }
    return type;
  }
}
