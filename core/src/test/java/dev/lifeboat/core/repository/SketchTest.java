package dev.lifeboat.core.repository;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.core.operations.FolderRepository;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SketchTest {
    @ParameterizedTest
    @CsvSource({"0, 1000, 1", "0, 2000, 1", "100, 1100, 0.9", "500, 1500, 0.5", "1000, 2000, 0"})
    void itEstimatesHowMuchOfASetIsInAnother(int from, int to, double share) {
        assertThat(FolderRepository.rows(0, 1000)
                        .shareIn(FolderRepository.rows(from, to))
                        .orElseThrow())
                .isBetween(share - 0.13, share + 0.13);
    }

    @Test
    void storedSketchesStayComparable() {
        assertThat(Sketch.of(List.of("shop.orders", "shop.items")).base64()).startsWith("pX7Xskpo3eGs0wFb");
    }

    @Test
    void besideEncryptedDataItSaysNothingOfASmallSet() {
        assertThat(Sketch.of(List.of("pin 7391")).discreet())
                .isEqualTo(Sketch.of(List.of("pin 1234")).discreet());
    }

    @ParameterizedTest
    @ValueSource(ints = {16, 100, 1000})
    void norDoesItSingleOutTheRightGuessAtOneMemberOfALargerSet(int size) {
        List<String> members =
                IntStream.range(0, size).mapToObj(i -> "pin " + i * 7).toList();
        Sketch stored = Sketch.of(members).discreet();
        ToDoubleFunction<String> likeness =
                guess -> stored.shareIn(Sketch.of(List.of(guess))).orElseThrow();
        double[] ofMembers = members.stream().mapToDouble(likeness).sorted().toArray();

        long asLikely = IntStream.range(0, 1000)
                .filter(i -> likeness.applyAsDouble("wrong " + i) >= ofMembers[size / 2])
                .count();

        assertThat(asLikely)
                .as("wrong guesses of 1000 that look as good as a typical right one")
                .isGreaterThan(100);
    }
}
