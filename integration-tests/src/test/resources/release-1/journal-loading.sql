/*M!999999\- enable the sandbox mode */ 

/*!40101 SET @OLD_CHARACTER_SET_CLIENT=@@CHARACTER_SET_CLIENT */;
/*!40101 SET @OLD_CHARACTER_SET_RESULTS=@@CHARACTER_SET_RESULTS */;
/*!40101 SET @OLD_COLLATION_CONNECTION=@@COLLATION_CONNECTION */;
/*!40101 SET NAMES utf8mb4 */;
/*!40103 SET @OLD_TIME_ZONE=@@TIME_ZONE */;
/*!40103 SET TIME_ZONE='+00:00' */;
/*!40014 SET @OLD_UNIQUE_CHECKS=@@UNIQUE_CHECKS, UNIQUE_CHECKS=0 */;
/*!40014 SET @OLD_FOREIGN_KEY_CHECKS=@@FOREIGN_KEY_CHECKS, FOREIGN_KEY_CHECKS=0 */;
/*!40101 SET @OLD_SQL_MODE=@@SQL_MODE, SQL_MODE='NO_AUTO_VALUE_ON_ZERO' */;
/*!40111 SET @OLD_SQL_NOTES=@@SQL_NOTES, SQL_NOTES=0 */;

CREATE DATABASE /*!32312 IF NOT EXISTS*/ `frozen` /*!40100 DEFAULT CHARACTER SET utf8mb4 COLLATE utf8mb4_general_ci */;

USE `frozen`;
DROP SEQUENCE IF EXISTS `tickets`;
CREATE SEQUENCE `tickets` start with 100 minvalue 1 maxvalue 9223372036854775806 increment by 1 cache 1000 nocycle ENGINE=InnoDB;
DO SETVAL(`tickets`, 100, 0);
DROP TABLE IF EXISTS `_lifeboat_new_d887db09649dab0d`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `_lifeboat_new_d887db09649dab0d` (
  `id` int(11) NOT NULL,
  `kind` bigint(20) unsigned DEFAULT NULL,
  `digest` char(32) DEFAULT NULL,
  PRIMARY KEY (`id`),
  KEY `kind` (`kind`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `_lifeboat_new_d887db09649dab0d` WRITE;
/*!40000 ALTER TABLE `_lifeboat_new_d887db09649dab0d` DISABLE KEYS */;
INSERT INTO `_lifeboat_new_d887db09649dab0d` VALUES
(1,2,'c4ca4238a0b923820dcc509a6f75849b'),
(2,3,'c81e728d9d4c2f636f067f89cc14862c'),
(3,4,'eccbc87e4b5ce2fe28308fd9f2a7baf3'),
(4,1,'a87ff679a2f3e71d9181a67b7542122c'),
(5,2,'e4da3b7fbbce2345d7772b0674a318d5'),
(6,3,'1679091c5a880faf6fb5e6087eb1b2dc'),
(7,4,'8f14e45fceea167a5a36dedd4bea2543'),
(8,1,'c9f0f895fb98ab9159f51fd0297e236d'),
(9,2,'45c48cce2e2d7fbdea1afc51c7c6ad26'),
(10,3,'d3d9446802a44259755d38e6d163e820'),
(11,4,'6512bd43d9caa6e02c990b0a82652dca'),
(12,1,'c20ad4d76fe97759aa27a0c99bff6710'),
(13,2,'c51ce410c124a10e0db5e4b97fc2af39'),
(14,3,'aab3238922bcc25a6f606eb525ffdc56'),
(15,4,'9bf31c7ff062936a96d3c8bd1f8f2ff3'),
(16,1,'c74d97b01eae257e44aa9d5bade97baf'),
(17,2,'70efdf2ec9b086079795c442636b55fb'),
(18,3,'6f4922f45568161a8cdf4ad2299f6d23'),
(19,4,'1f0e3dad99908345f7439f8ffabdffc4'),
(20,1,'98f13708210194c475687be6106a3b84'),
(21,2,'3c59dc048e8850243be8079a5c74d079'),
(22,3,'b6d767d2f8ed5d21a44b0e5886680cb9'),
(23,4,'37693cfc748049e45d87b8c7d8b9aacd'),
(24,1,'1ff1de774005f8da13f42943881c655f'),
(25,2,'8e296a067a37563370ded05f5a3bf3ec'),
(26,3,'4e732ced3463d06de0ca9a15b6153677'),
(27,4,'02e74f10e0327ad868d138f2b4fdd6f0'),
(28,1,'33e75ff09dd601bbe69f351039152189'),
(29,2,'6ea9ab1baa0efb9e19094440c317e21b'),
(30,3,'34173cb38f07f89ddbebc2ac9128303f'),
(31,4,'c16a5320fa475530d9583c34fd356ef5'),
(32,1,'6364d3f0f495b6ab9dcf8d3b5c6e0b01'),
(33,2,'182be0c5cdcd5072bb1864cdee4d3d6e'),
(34,3,'e369853df766fa44e1ed0ff613f563bd'),
(35,4,'1c383cd30b7c298ab50293adfecb7b18'),
(36,1,'19ca14e7ea6328a42e0eb13d585e4c22'),
(37,2,'a5bfc9e07964f8dddeb95fc584cd965d'),
(38,3,'a5771bce93e200c36f7cd9dfd0e5deaa'),
(39,4,'d67d8ab4f4c10bf22aa353e27879133c'),
(40,1,'d645920e395fedad7bbbed0eca3fe2e0'),
(41,2,'3416a75f4cea9109507cacd8e2f2aefc'),
(42,3,'a1d0c6e83f027327d8461063f4ac58a6'),
(43,4,'17e62166fc8586dfa4d1bc0e1742c08b'),
(44,1,'f7177163c833dff4b38fc8d2872f1ec6'),
(45,2,'6c8349cc7260ae62e3b1396831a8398f'),
(46,3,'d9d4f495e875a2e075a1a4a6e1b9770f'),
(47,4,'67c6a1e7ce56d3d6fa748ab6d9af3fd7'),
(48,1,'642e92efb79421734881b53e1e1b18b6'),
(49,2,'f457c545a9ded88f18ecee47145a72c0'),
(50,3,'c0c7c76d30bd3dcaefc96f40275bdc0a'),
(51,4,'2838023a778dfaecdc212708f721b788'),
(52,1,'9a1158154dfa42caddbd0694a4e9bdc8'),
(53,2,'d82c8d1619ad8176d665453cfb2e55f0'),
(54,3,'a684eceee76fc522773286a895bc8436'),
(55,4,'b53b3a3d6ab90ce0268229151c9bde11'),
(56,1,'9f61408e3afb633e50cdf1b20de6f466'),
(57,2,'72b32a1f754ba1c09b3695e0cb6cde7f'),
(58,3,'66f041e16a60928b05a7e228a89c3799'),
(59,4,'093f65e080a295f8076b1c5722a46aa2'),
(60,1,'072b030ba126b2f4b2374f342be9ed44'),
(61,2,'7f39f8317fbdb1988ef4c628eba02591'),
(62,3,'44f683a84163b3523afe57c2e008bc8c'),
(63,4,'03afdbd66e7929b125f8597834fa83a4'),
(64,1,'ea5d2f1c4608232e07d3aa3d998e5135'),
(65,2,'fc490ca45c00b1249bbe3554a4fdf6fb'),
(66,3,'3295c76acbf4caaed33c36b1b5fc2cb1'),
(67,4,'735b90b4568125ed6c3f678819b6e058'),
(68,1,'a3f390d88e4c41f2747bfa2f1b5f87db'),
(69,2,'14bfa6bb14875e45bba028a21ed38046'),
(70,3,'7cbbc409ec990f19c78c75bd1e06f215'),
(71,4,'e2c420d928d4bf8ce0ff2ec19b371514'),
(72,1,'32bb90e8976aab5298d5da10fe66f21d'),
(73,2,'d2ddea18f00665ce8623e36bd4e3c7c5'),
(74,3,'ad61ab143223efbc24c7d2583be69251'),
(75,4,'d09bf41544a3365a46c9077ebb5e35c3'),
(76,1,'fbd7939d674997cdb4692d34de8633c4'),
(77,2,'28dd2c7955ce926456240b2ff0100bde'),
(78,3,'35f4a8d465e6e1edc05f3d8ab658c551'),
(79,4,'d1fe173d08e959397adf34b1d77e88d7'),
(80,1,'f033ab37c30201f73f142449d037028d'),
(81,2,'43ec517d68b6edd3015b3edc9a11367b'),
(82,3,'9778d5d219c5080b9a6a17bef029331c'),
(83,4,'fe9fc289c3ff0af142b6d3bead98a923'),
(84,1,'68d30a9594728bc39aa24be94b319d21'),
(85,2,'3ef815416f775098fe977004015c6193'),
(86,3,'93db85ed909c13838ff95ccfa94cebd9'),
(87,4,'c7e1249ffc03eb9ded908c236bd1996d'),
(88,1,'2a38a4a9316c49e5a833517c45d31070'),
(89,2,'7647966b7343c29048673252e490f736'),
(90,3,'8613985ec49eb8f757ae6439e879bb2a'),
(91,4,'54229abfcfa5649e7003b83dd4755294'),
(92,1,'92cc227532d17e56e07902b254dfad10'),
(93,2,'98dce83da57b0395e163467c9dae521b'),
(94,3,'f4b9ec30ad9f68f89b29639786cb62ef'),
(95,4,'812b4ba287f5ee0bc9d43bbf5bbe87fb'),
(96,1,'26657d5ff9020d2abefe558796b99584'),
(97,2,'e2ef524fbf3d9fe611d5a8e90fefdc9c'),
(98,3,'ed3d2c21991e3bef5e069713af9fa6ca'),
(99,4,'ac627ab1ccbdb62ec96e702f07f6425b'),
(100,1,'f899139df5e1059396431415e770c6dd'),
(101,2,'38b3eff8baf56627478ec76a704e9b52'),
(102,3,'ec8956637a99787bd197eacd77acce5e'),
(103,4,'6974ce5ac660610b44d9b9fed0ff9548'),
(104,1,'c9e1074f5b3f9fc8ea15d152add07294'),
(105,2,'65b9eea6e1cc6bb9f0cd2a47751a186f'),
(106,3,'f0935e4cd5920aa6c7c996a5ee53a70f'),
(107,4,'a97da629b098b75c294dffdc3e463904'),
(108,1,'a3c65c2974270fd093ee8a9bf8ae7d0b'),
(109,2,'2723d092b63885e0d7c260cc007e8b9d');
/*!40000 ALTER TABLE `_lifeboat_new_d887db09649dab0d` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `keyless`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `keyless` (
  `n` int(11) DEFAULT NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `keyless` WRITE;
/*!40000 ALTER TABLE `keyless` DISABLE KEYS */;
/*!40000 ALTER TABLE `keyless` ENABLE KEYS */;
UNLOCK TABLES;
/*!50003 SET @saved_cs_client      = @@character_set_client */ ;
/*!50003 SET @saved_cs_results     = @@character_set_results */ ;
/*!50003 SET @saved_col_connection = @@collation_connection */ ;
/*!50003 SET character_set_client  = utf8mb4 */ ;
/*!50003 SET character_set_results = utf8mb4 */ ;
/*!50003 SET collation_connection  = utf8mb4_general_ci */ ;
/*!50003 SET @saved_sql_mode       = @@sql_mode */ ;
/*!50003 SET sql_mode              = 'STRICT_ALL_TABLES' */ ;
DELIMITER ;;
/*!50003 CREATE*/ /*!50017 DEFINER=`root`@`localhost`*/ /*!50003 TRIGGER doubling BEFORE INSERT ON keyless FOR EACH ROW SET NEW.n = NEW.n * 2 
*/;;
DELIMITER ;
/*!50003 SET sql_mode              = @saved_sql_mode */ ;
/*!50003 SET character_set_client  = @saved_cs_client */ ;
/*!50003 SET character_set_results = @saved_cs_results */ ;
/*!50003 SET collation_connection  = @saved_col_connection */ ;
DROP TABLE IF EXISTS `kinds`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `kinds` (
  `id` bigint(20) unsigned NOT NULL AUTO_INCREMENT,
  `price` decimal(12,4) DEFAULT NULL,
  `ratio` float DEFAULT NULL,
  `wide` double DEFAULT NULL,
  `flags` bit(10) DEFAULT NULL,
  `day` date DEFAULT NULL,
  `moment` timestamp(6) NULL DEFAULT NULL,
  `span` time(3) DEFAULT NULL,
  `vintage` year(4) DEFAULT NULL,
  `size` enum('s','m','l') DEFAULT NULL,
  `tags` set('a','b','c') DEFAULT NULL,
  `note` text DEFAULT NULL,
  `western` varchar(20) CHARACTER SET latin1 COLLATE latin1_swedish_ci DEFAULT NULL,
  `raw` varbinary(20) DEFAULT NULL,
  `document` longtext CHARACTER SET utf8mb4 COLLATE utf8mb4_bin DEFAULT NULL CHECK (json_valid(`document`)),
  `place` point DEFAULT NULL,
  `uuid` uuid DEFAULT NULL,
  `address` inet6 DEFAULT NULL,
  `doubled` decimal(13,4) GENERATED ALWAYS AS (`price` * 2) STORED,
  PRIMARY KEY (`id`),
  KEY `by_day` (`day`)
) ENGINE=InnoDB AUTO_INCREMENT=5 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `kinds` WRITE;
/*!40000 ALTER TABLE `kinds` DISABLE KEYS */;
INSERT INTO `kinds` VALUES
(1,-12.3456,0.1,1e-300,0x0201,'0000-00-00','2026-01-31 02:00:00.000001','-838:59:59.000',1999,'m','a,c','tab	 line\n slash\\ nul\0 🛟','Zoë',0x00090A5CFF,'{\"a\": [1, null]}',0x000000000101000000000000000000F83F00000000000000C0,'123e4567-e89b-12d3-a456-426614174000','2001:db8::1',-24.6912),
(2,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'\\N',NULL,NULL,NULL,NULL,NULL,NULL,NULL),
(3,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'',NULL,NULL,NULL,NULL,NULL,NULL,NULL),
(4,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
/*!40000 ALTER TABLE `kinds` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `parts`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `parts` (
  `id` int(11) NOT NULL,
  `kind` bigint(20) unsigned DEFAULT NULL,
  `digest` char(32) DEFAULT NULL,
  PRIMARY KEY (`id`),
  KEY `kind` (`kind`),
  CONSTRAINT `parts_ibfk_1` FOREIGN KEY (`kind`) REFERENCES `kinds` (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `parts` WRITE;
/*!40000 ALTER TABLE `parts` DISABLE KEYS */;
INSERT INTO `parts` VALUES
(1,2,'c4ca4238a0b923820dcc509a6f75849b'),
(2,3,'c81e728d9d4c2f636f067f89cc14862c'),
(3,4,'eccbc87e4b5ce2fe28308fd9f2a7baf3'),
(4,1,'a87ff679a2f3e71d9181a67b7542122c'),
(5,2,'e4da3b7fbbce2345d7772b0674a318d5');
/*!40000 ALTER TABLE `parts` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `priced`;
/*!50001 DROP VIEW IF EXISTS `priced`*/;
SET @saved_cs_client     = @@character_set_client;
SET character_set_client = utf8mb4;
/*!50001 CREATE VIEW `priced` AS SELECT
 NULL AS `id`,
 NULL AS `price` */;
SET character_set_client = @saved_cs_client;
/*!50106 SET @save_time_zone= @@TIME_ZONE */ ;
/*!50106 DROP EVENT IF EXISTS `sweep` */;
DELIMITER ;;
/*!50003 SET @saved_cs_client      = @@character_set_client */ ;;
/*!50003 SET @saved_cs_results     = @@character_set_results */ ;;
/*!50003 SET @saved_col_connection = @@collation_connection */ ;;
/*!50003 SET character_set_client  = utf8mb4 */ ;;
/*!50003 SET character_set_results = utf8mb4 */ ;;
/*!50003 SET collation_connection  = utf8mb4_general_ci */ ;;
/*!50003 SET @saved_sql_mode       = @@sql_mode */ ;;
/*!50003 SET sql_mode              = 'STRICT_ALL_TABLES' */ ;;
/*!50003 SET @saved_time_zone      = @@time_zone */ ;;
/*!50003 SET time_zone             = '+00:00' */ ;;
/*!50106 CREATE*/ /*!50117 DEFINER=`root`@`localhost`*/ /*!50106 EVENT `sweep` ON SCHEDULE EVERY 1 DAY STARTS '2026-01-01 00:00:00' ON COMPLETION NOT PRESERVE DISABLE DO DELETE FROM keyless 
*/ ;;
/*!50003 SET time_zone             = @saved_time_zone */ ;;
/*!50003 SET sql_mode              = @saved_sql_mode */ ;;
/*!50003 SET character_set_client  = @saved_cs_client */ ;;
/*!50003 SET character_set_results = @saved_cs_results */ ;;
/*!50003 SET collation_connection  = @saved_col_connection */ ;;
DELIMITER ;
/*!50106 SET TIME_ZONE= @save_time_zone */ ;
/*!50003 SET @saved_sql_mode       = @@sql_mode */ ;
/*!50003 SET sql_mode              = 'STRICT_ALL_TABLES' */ ;
/*!50003 DROP FUNCTION IF EXISTS `twice` */;
/*!50003 SET @saved_cs_client      = @@character_set_client */ ;
/*!50003 SET @saved_cs_results     = @@character_set_results */ ;
/*!50003 SET @saved_col_connection = @@collation_connection */ ;
/*!50003 SET character_set_client  = utf8mb4 */ ;
/*!50003 SET character_set_results = utf8mb4 */ ;
/*!50003 SET collation_connection  = utf8mb4_general_ci */ ;
DELIMITER ;;
CREATE DEFINER=`root`@`localhost` FUNCTION `twice`(n INT) RETURNS int(11)
    DETERMINISTIC
RETURN n * 2
;;
DELIMITER ;
/*!50003 SET sql_mode              = @saved_sql_mode */ ;
/*!50003 SET character_set_client  = @saved_cs_client */ ;
/*!50003 SET character_set_results = @saved_cs_results */ ;
/*!50003 SET collation_connection  = @saved_col_connection */ ;
/*!50003 SET @saved_sql_mode       = @@sql_mode */ ;
/*!50003 SET sql_mode              = 'STRICT_ALL_TABLES' */ ;
/*!50003 DROP PROCEDURE IF EXISTS `tally` */;
/*!50003 SET @saved_cs_client      = @@character_set_client */ ;
/*!50003 SET @saved_cs_results     = @@character_set_results */ ;
/*!50003 SET @saved_col_connection = @@collation_connection */ ;
/*!50003 SET character_set_client  = utf8mb4 */ ;
/*!50003 SET character_set_results = utf8mb4 */ ;
/*!50003 SET collation_connection  = utf8mb4_general_ci */ ;
DELIMITER ;;
CREATE DEFINER=`root`@`localhost` PROCEDURE `tally`()
SELECT COUNT(*) FROM parts
;;
DELIMITER ;
/*!50003 SET sql_mode              = @saved_sql_mode */ ;
/*!50003 SET character_set_client  = @saved_cs_client */ ;
/*!50003 SET character_set_results = @saved_cs_results */ ;
/*!50003 SET collation_connection  = @saved_col_connection */ ;

CREATE DATABASE /*!32312 IF NOT EXISTS*/ `_lifeboat_restore_016c28901c445e26` /*!40100 DEFAULT CHARACTER SET latin1 COLLATE latin1_swedish_ci */;

USE `_lifeboat_restore_016c28901c445e26`;
DROP TABLE IF EXISTS `progress`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `progress` (
  `item` int(11) NOT NULL,
  `step` int(11) NOT NULL,
  `part` int(11) NOT NULL,
  `value` bigint(20) NOT NULL,
  `note` blob NOT NULL,
  PRIMARY KEY (`item`,`step`,`part`)
) ENGINE=InnoDB DEFAULT CHARSET=latin1 COLLATE=latin1_swedish_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `progress` WRITE;
/*!40000 ALTER TABLE `progress` DISABLE KEYS */;
INSERT INTO `progress` VALUES
(0,-2,0,0,0x4F5645525752495445),
(0,-1,0,1152921504606846975,0x6261636B7570206C6F676963616C),
(1,-1,0,0,0x66726F7A656E00706172747300534841444F57),
(1,0,0,109,0x646F6E65),
(2,-1,0,0,0x66726F7A656E006B696E647300534841444F57),
(3,-1,0,0,0x66726F7A656E006B65796C65737300534841444F57);
/*!40000 ALTER TABLE `progress` ENABLE KEYS */;
UNLOCK TABLES;

USE `frozen`;
/*!50001 DROP VIEW IF EXISTS `priced`*/;
/*!50001 SET @saved_cs_client          = @@character_set_client */;
/*!50001 SET @saved_cs_results         = @@character_set_results */;
/*!50001 SET @saved_col_connection     = @@collation_connection */;
/*!50001 SET character_set_client      = utf8mb4 */;
/*!50001 SET character_set_results     = utf8mb4 */;
/*!50001 SET collation_connection      = utf8mb4_general_ci */;
/*!50001 CREATE ALGORITHM=UNDEFINED */
/*!50013 DEFINER=`root`@`localhost` SQL SECURITY DEFINER */
/*!50001 VIEW `priced` AS select `kinds`.`id` AS `id`,`kinds`.`price` AS `price` from `kinds` where `kinds`.`price` is not null */;
/*!50001 SET character_set_client      = @saved_cs_client */;
/*!50001 SET character_set_results     = @saved_cs_results */;
/*!50001 SET collation_connection      = @saved_col_connection */;

USE `_lifeboat_restore_016c28901c445e26`;
/*!40103 SET TIME_ZONE=@OLD_TIME_ZONE */;

/*!40101 SET SQL_MODE=@OLD_SQL_MODE */;
/*!40014 SET FOREIGN_KEY_CHECKS=@OLD_FOREIGN_KEY_CHECKS */;
/*!40014 SET UNIQUE_CHECKS=@OLD_UNIQUE_CHECKS */;
/*!40101 SET CHARACTER_SET_CLIENT=@OLD_CHARACTER_SET_CLIENT */;
/*!40101 SET CHARACTER_SET_RESULTS=@OLD_CHARACTER_SET_RESULTS */;
/*!40101 SET COLLATION_CONNECTION=@OLD_COLLATION_CONNECTION */;
/*!40111 SET SQL_NOTES=@OLD_SQL_NOTES */;

