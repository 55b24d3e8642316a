package dev.lifeboat.core.server;

import static java.math.BigInteger.ONE;
import static java.math.BigInteger.TWO;
import static java.math.BigInteger.ZERO;

import com.google.common.hash.Hashing;
import com.google.common.primitives.Bytes;
import java.math.BigInteger;
import java.util.Arrays;

/**
 * Signatures of RFC 8032 with a secret of any length. MariaDB uses the password itself as the secret key, and the JDK
 * takes only keys of 32 bytes.
 */
final class Ed25519 {
    private static final int BYTES = 32;
    private static final BigInteger PRIME = TWO.pow(255).subtract(BigInteger.valueOf(19));
    private static final BigInteger ORDER = TWO.pow(252).add(new BigInteger("27742317777372353535851937790883648493"));
    private static final BigInteger D = divide(BigInteger.valueOf(-121_665), BigInteger.valueOf(121_666));
    private static final Point BASE = new Point(
            new BigInteger("15112221349535400772501151409588531511454012693041857206046113283949847762202"),
            divide(BigInteger.valueOf(4), BigInteger.valueOf(5)),
            ONE);

    /** In projective coordinates, in which one formula adds any two points. */
    private record Point(BigInteger x, BigInteger y, BigInteger z) {
        Point plus(Point other) {
            BigInteger zz = times(z, other.z);
            BigInteger xx = times(x, other.x);
            BigInteger yy = times(y, other.y);
            BigInteger square = times(zz, zz);
            BigInteger twist = times(D, times(xx, yy));
            BigInteger less = square.subtract(twist);
            BigInteger more = square.add(twist);
            BigInteger cross = times(x, other.y).add(times(y, other.x));
            return new Point(times(times(zz, less), cross), times(times(zz, more), yy.add(xx)), times(less, more));
        }

        byte[] encoded() {
            BigInteger height = divide(y, z);
            return bytes(divide(x, z).testBit(0) ? height.setBit(255) : height);
        }
    }

    private Ed25519() {}

    static byte[] sign(byte[] secret, byte[] message) {
        byte[] expanded = sha512(secret);
        BigInteger key = number(Arrays.copyOf(expanded, BYTES))
                .clearBit(255)
                .setBit(254)
                .shiftRight(3)
                .shiftLeft(3);
        BigInteger nonce = number(sha512(Arrays.copyOfRange(expanded, BYTES, 2 * BYTES), message))
                .mod(ORDER);
        byte[] commitment = timesBase(nonce).encoded();
        BigInteger challenge = number(sha512(commitment, timesBase(key).encoded(), message));
        return Bytes.concat(commitment, bytes(challenge.multiply(key).add(nonce).mod(ORDER)));
    }

    /** A ladder, which does the same steps whatever the bits of the secret are. */
    private static Point timesBase(BigInteger scalar) {
        Point[] pair = {new Point(ZERO, ONE, ONE), BASE};
        for (int place = 254; place >= 0; place--) {
            int bit = scalar.testBit(place) ? 1 : 0;
            pair[1 - bit] = pair[0].plus(pair[1]);
            pair[bit] = pair[bit].plus(pair[bit]);
        }
        return pair[0];
    }

    private static BigInteger times(BigInteger left, BigInteger right) {
        return left.multiply(right).mod(PRIME);
    }

    private static BigInteger divide(BigInteger left, BigInteger right) {
        return times(left, right.modInverse(PRIME));
    }

    private static byte[] sha512(byte[]... parts) {
        return Hashing.sha512().hashBytes(Bytes.concat(parts)).asBytes();
    }

    private static BigInteger number(byte[] littleEndian) {
        byte[] bigEndian = littleEndian.clone();
        Bytes.reverse(bigEndian);
        return new BigInteger(1, bigEndian);
    }

    private static byte[] bytes(BigInteger number) {
        byte[] bytes = number.toByteArray();
        Bytes.reverse(bytes);
        return Arrays.copyOf(bytes, BYTES);
    }
}
