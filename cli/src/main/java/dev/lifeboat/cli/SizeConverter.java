package dev.lifeboat.cli;

import dev.lifeboat.core.job.Units;
import picocli.CommandLine.ITypeConverter;

/** Reads an option's value, such as {@code 10M}, as bytes. */
final class SizeConverter implements ITypeConverter<Long> {
    @Override
    public Long convert(String text) {
        return RootCommand.convert(text, Units::parseSize);
    }
}
