-- Adminer 4.8.1 MySQL 8.0.36 dump

SET NAMES utf8;
SET time_zone = '+00:00';
SET foreign_key_checks = 0;
SET sql_mode = 'NO_AUTO_VALUE_ON_ZERO';

DELIMITER ;;

DROP PROCEDURE IF EXISTS `adm_count`;;
CREATE PROCEDURE `adm_count`(OUT `n` int)
BEGIN SELECT COUNT(*) INTO n FROM adm_post; END;;

DELIMITER ;

SET NAMES utf8mb4;

DROP VIEW IF EXISTS `adm_latest`;
CREATE TABLE `adm_latest` (`id` int);

DROP TABLE IF EXISTS `adm_post`;
CREATE TABLE `adm_post` (
  `id` int NOT NULL AUTO_INCREMENT,
  `author` int NOT NULL,
  `body` text,
  `hash` binary(2) DEFAULT NULL,
  `flags` bit(3) DEFAULT NULL,
  `at` timestamp NULL DEFAULT NULL,
  PRIMARY KEY (`id`),
  KEY `author` (`author`),
  CONSTRAINT `adm_fk` FOREIGN KEY (`author`) REFERENCES `adm_user` (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4;

INSERT INTO `adm_post` (`id`, `author`, `body`, `hash`, `flags`, `at`) VALUES
(1,	1,	'it\'s 😀\r\n',	UNHEX('00FF'),	CONV('101', 2, 10) + 0,	'2021-10-31 01:30:00'),
(2,	1,	NULL,	NULL,	NULL,	NULL);

DROP TABLE IF EXISTS `adm_user`;
CREATE TABLE `adm_user` (`id` int NOT NULL, PRIMARY KEY (`id`)) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4;

INSERT INTO `adm_user` (`id`) VALUES
(1);

DROP TABLE IF EXISTS `adm_latest`;
CREATE ALGORITHM=UNDEFINED SQL SECURITY DEFINER VIEW `adm_latest` AS select max(`adm_post`.`id`) AS `id` from `adm_post`;

-- 2024-03-01 10:00:00
