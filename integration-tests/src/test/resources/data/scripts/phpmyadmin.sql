-- phpMyAdmin SQL Dump
-- version 5.2.1
--
-- Host: localhost

SET SQL_MODE = "NO_AUTO_VALUE_ON_ZERO";
SET AUTOCOMMIT = 0;
START TRANSACTION;
SET time_zone = "+00:00";

/*!40101 SET @OLD_CHARACTER_SET_CLIENT=@@CHARACTER_SET_CLIENT */;
/*!40101 SET @OLD_CHARACTER_SET_RESULTS=@@CHARACTER_SET_RESULTS */;
/*!40101 SET @OLD_COLLATION_CONNECTION=@@COLLATION_CONNECTION */;
/*!40101 SET NAMES utf8mb4 */;

DELIMITER $$
--
-- Functions
--
CREATE DEFINER=`root`@`localhost` FUNCTION `pma_twice` (`n` INT) RETURNS INT(11) DETERMINISTIC BEGIN
  RETURN n * 2;
END$$

DELIMITER ;

-- --------------------------------------------------------

--
-- Stand-in structure for view `pma_a`
--
CREATE TABLE `pma_a` (
`id` int(11)
);

CREATE TABLE `pma_item` (
  `id` int(11) NOT NULL,
  `parent` int(11) DEFAULT NULL,
  `price` decimal(8,2) NOT NULL DEFAULT '0.00',
  `photo` blob
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4;

INSERT INTO `pma_item` (`id`, `parent`, `price`, `photo`) VALUES
(0, NULL, '1.50', 0x00ff0a),
(2, 7, '20.00', ''),
(7, 0, '3.10', NULL);

DELIMITER $$
CREATE TRIGGER `pma_up` BEFORE INSERT ON `pma_item` FOR EACH ROW SET NEW.price = NEW.price + 1
$$
DELIMITER ;

CREATE TABLE `pma_z` (
`id` int(11)
);

DROP TABLE IF EXISTS `pma_a`;

CREATE ALGORITHM=UNDEFINED DEFINER=`root`@`localhost` SQL SECURITY DEFINER VIEW `pma_a`  AS SELECT `pma_z`.`id` AS `id` FROM `pma_z` ;

DROP TABLE IF EXISTS `pma_z`;

CREATE ALGORITHM=UNDEFINED DEFINER=`root`@`localhost` SQL SECURITY DEFINER VIEW `pma_z`  AS SELECT `pma_twice`(`pma_item`.`id`) AS `id` FROM `pma_item` ;

ALTER TABLE `pma_item`
  ADD PRIMARY KEY (`id`),
  ADD KEY `parent` (`parent`);

ALTER TABLE `pma_item`
  MODIFY `id` int(11) NOT NULL AUTO_INCREMENT, AUTO_INCREMENT=12;

ALTER TABLE `pma_item`
  ADD CONSTRAINT `pma_fk` FOREIGN KEY (`parent`) REFERENCES `pma_item` (`id`);
COMMIT;

/*!40101 SET CHARACTER_SET_CLIENT=@OLD_CHARACTER_SET_CLIENT */;
/*!40101 SET CHARACTER_SET_RESULTS=@OLD_CHARACTER_SET_RESULTS */;
/*!40101 SET COLLATION_CONNECTION=@OLD_COLLATION_CONNECTION */;
