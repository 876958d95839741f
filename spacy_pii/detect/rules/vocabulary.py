"""Cue words by topic, one line or more a language: en, de, es, fr, nl, sv.

Spaces separate cues, and a hyphen joins the words of one. Case and accents are ignored. Every cue holds in every
language, since forms and keys are often in another language than the text. Compounds such as Kundennummer and
klantnr need only their stem.
"""

#: Words for "number", which turn a noun into a cue.
NUMBER_WORDS = """# number numbers no nos num nbr nr nrs n id ids identifier ref reference code
    nummer nummern kennung numero numeros nro codigo identificador referencia identifiant referentie numret"""

#: Words that may stand between a cue and its value without weakening it.
FILLERS = """is was are s it its reads be being now as me us him her them my our your his their
    ist war lautet lauten mich uns mir es era son est etait moi nous le el mijn luidt ar var mig oss
    dd mm yy yyyy tt jj jjjj aaaa"""

TOPICS = {
    # Names of record numbers.
    "record": """mrn medical-record emr ehr npi dea accession passport drivers-license driver-s-license
        drivers-licence driver-s-licence driving-licence driver-license license-plate licence-plate number-plate
        sort-code routing medicare medicaid hicn mbi nino national-insurance national-id tax-id taxpayer
        id-card identity-card green-card acct s-n rma po-number po-no po-# record-locator health-card
        medical-card mr-# ramq ohip vat-id vat-number vat-no docket ni-number ni-no ni-#
        aktenzeichen az geschäftszeichen kassenzeichen kennzeichen reisepass personalausweis ausweis führerschein
        kvnr svnr steuernummer steuernr ust-id ust-idnr blz fallzahl piz gz mandatsreferenz
        nhc nass nuss nuhsa cip cipa no-col n-col colegiado episodio historia-clínica pasaporte matrícula cédula
        seguridad-social tarjeta-sanitaria expediente
        ipp nda rpps adeli passeport immatriculation matricule permis-de-conduire carte-d-identité rib
        kenteken paspoort rijbewijs kvk KvK agb kenmerk betalingskenmerk
        körkort regnr ocr bankgiro plusgiro dnr diarienummer""",
    # Things that have record numbers: cues only with a word for "number", or before a value that looks like one.
    "noun": """patient pt record chart case file customer cust client member membership subscriber account acc
        policy insurance ins claim plan group beneficiary employee emp staff payroll personnel student badge
        order invoice inv receipt booking reservation confirmation ticket tracking shipment parcel consignment
        contract agreement loan mortgage application applicant licence license lic permit visa-id certificate
        registration reg plate serial sn device specimen sample lab encounter visit admission hospital
        prescription rx tax transaction txn payment user person citizen resident voter tenant driver loyalty
        flyer meter hmo
        requisition incident matter health medical identification identity participant subject donor inmate pnr
        cdl uid
        kunde kd pat fall akte vorgang auftrag bestell bestellung rechnung vertrag versicherung versicherten
        versicherungsschein police schaden mitglied personal mitarbeiter matrikel konto kto buchung sendung
        serien pass zähler beleg befund aufnahme labor probe antrag steuer renten referenz liefer
        paciente historia cliente cuenta póliza pedido factura contrato socio afiliado afiliación empleado
        reserva seguimiento siniestro caso serie licencia documento asegurado muestra registro solicitud envío
        dossier commande facture contrat compte adhérent assuré allocataire abonné salarié étudiant sinistre
        suivi colis séjour permis prélèvement fiscal demande
        échantillon entreprise venue
        klant patiënt polis factuur bestelling rekening lid lidmaatschap zaak personeel medewerker relatie
        verzekerde verzekering boeking reservering debiteur document schade aanvraag studenten pakket
        kund ärende faktura avtal medlem försäkring anställning bokning journal mål kolli clearing
        registrering lägenhet abonnemang beställning remiss prov skade""",
    # Numbers that point to no one.
    "thing": """part sku item product model article error err status exit port line page pages row isbn issn doi
        rfc iso cve icd cpt loinc snomed ndc pmid lot batch request req trace-id span event process pid thread job
        task run commit issue pr bug law act decree regulation directive section rule room flight step color
        colour count total size bytes rank message msg correlation build-id container node shard
        artikel teil fehler gesetz seite zimmer raum haus charge bestand
        artículo ley decreto lote modelo producto pieza loi décret erreur produit modèle
        wet fout onderdeel huis kamer fel rum""",
    "version": """version versions ver release build firmware fw kernel upgrade upgraded sdk rev revision
        chapter clause paragraph oid versión versie kapitel abschnitt""",
    "time": "epoch timestamp ts time unix ms millis ns nanos mtime ctime iat nbf created-at updated-at zeitstempel",
    "phone": """phone phones telephone tel ph mobile mob cell cellphone fax pager beeper whatsapp sms hotline
        landline msisdn callback contact-number contact-no direct-line my-number best-number
        telefon handy mobil telefax festnetz rufnummer durchwahl funk dect
        teléfono teléfonos telf telfs tfno tfnos tlf tlfno tfn móvil celular
        téléphone portable télécopie gsm
        telefoon mobiel tfn mobiltelefon""",
    "call": """call called calling ring dial text reach reached contact
        anrufen erreichbar erreichen llamar llame llámame llama appeler appelez joignable joignables joindre contacter
        bel bellen bereikbaar ringa nås""",
    "iban": "iban",
    "card": """card cc ccn pan creditcard visa mastercard amex maestro
        kreditkarte karte karten tarjeta carte-bancaire carte-de-crédit carte-bleue cb kaart kort kortet kreditkort
        kreditkortet""",
    "last_four": """ending ends-in ends-with ending-in ending-with last-four last-four-digits
        endet-auf endend-auf endziffern terminada-en termina-en acabada-en terminant-par finissant-par
        eindigend-op eindigt-op slutar-på""",
    "cvv": """cvv cvc csc security-code card-verification prüfziffer kartenprüfnummer prüfnummer sicherheitscode
        código-de-seguridad cryptogramme code-de-sécurité beveiligingscode säkerhetskod""",
    "pin": """pin puk otp totp passcode verification-code one-time-code access-code door-code login-code auth-code
        alarm-code gate-code lockbox-code recovery-code backup-code sms-code
        the-code your-code with-code
        geheimzahl bestätigungscode einmalcode zugangscode türcode abholcode mit-code código-de-verificación
        código-de-acceso
        code-secret code-confidentiel code-de-vérification digicode le-code
        pincode verificatiecode toegangscode deurcode kluiscode alarmcode eenmalige-code met-code
        pinkod engångskod portkod verifieringskod
        larmkod portkoden larmkoden din-kod""",
    "imei": "imei",
    "vin": "vin chassis fahrgestell bastidor chassi",
    "mac": "mac mac-address mac-adresse bssid",
    "ip": "ip ip-address addr host",
    "postcode": """postcode post-code postal-code zip zipcode postalcode eircode plz postleitzahl
        código-postal cp c-p code-postal postnummer postnr""",
    "age": "age aged age-of alter alter-von edad edad-de âgé-de âgée-de âge-de leeftijd leeftijd-van ålder",
    "birth": """dob d-o-b born birth birthdate birthday dateofbirth geboren geb geburtsdatum geburtstag
        nacimiento nacido nacida nació fnac né-le née-le naissance ddn geboortedatum född födelsedatum föddes
        birth-date born-date dob-date birthdt bday geb-datum geburts-datum gebdatum gebdat
        fecha-nac fecha-de-nac fec-nac f-nac fechanacimiento nacimiento-fecha naiss datenaissance naissance-date
        geboorte-datum födelse-datum född-datum föd-datum födelsedag födelsedata""",
    "date": "date dated dos exp expiry expires expiration valid-thru datum gültig-bis fecha caducidad vervaldatum",
}
